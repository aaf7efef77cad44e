import { servePage } from "../../../samples/serve-page.js";

await servePage(new URL("client.ts", import.meta.url));
