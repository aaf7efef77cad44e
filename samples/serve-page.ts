import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/**
 * Serves a sample's index.html, style.css and bundled client on loopback, and prints the address.
 * PORT chooses the port, and 0 takes any that is free.
 */
export async function servePage(client: URL): Promise<Server> {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(client)],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    sourcemap: "inline",
  });
  const files = new Map<string, readonly [type: string, body: Uint8Array]>([
    ["/", ["text/html", await readFile(new URL("index.html", client))]],
    ["/style.css", ["text/css", await readFile(new URL("style.css", client))]],
    ["/client.js", ["text/javascript", outputFiles[0].contents]],
  ]);
  const server = createServer((request, response) => {
    const [type, body] = files.get(request.url!.split("?")[0]) ?? [];
    if (body) response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(body);
    else response.writeHead(404).end();
  });
  await once(server.listen(Number(process.env.PORT ?? 2567), "127.0.0.1"), "listening");
  console.log(`Open http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  return server;
}
