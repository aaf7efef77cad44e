import { servePage } from "../serve-page.js";

await servePage(new URL("client.ts", import.meta.url));
