// What "#websocket" means outside Node. In Node it is the ws package, as Node 20 has no WebSocket.
export const { WebSocket } = globalThis;
