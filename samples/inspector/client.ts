import { mountInspector } from "tickwire/inspector";

// With no world or replica, it opens recordings, of any game.
mountInspector(undefined, { container: document.querySelector("main")! });
