import { once } from "node:events";
import { createServer } from "node:http";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { startFirstServer } from "../support/first-program.js";
import { launchBrowser } from "./support.js";

const FOLDER = ".cache/first-program";

test("the first program's client runs under a content security policy that forbids eval", async () => {
  const port = await startFirstServer(FOLDER, [process.execPath, "--import", "tsx"]);
  const { outputFiles } = await build({
    entryPoints: [`${FOLDER}/client.ts`],
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
  });
  const report =
    'addEventListener("securitypolicyviolation", (it) => (document.title = it.blockedURI)); console.log = (...words) => (document.body.textContent = words.join(" "));';
  const server = createServer(({ url }, response) => {
    response.setHeader("content-security-policy", `script-src 'self'; connect-src ws://localhost:${port}`);
    if (url === "/client.js") response.setHeader("content-type", "text/javascript").end(report + outputFiles[0].text);
    else response.setHeader("content-type", "text/html").end('<script type="module" src="/client.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  const browser = await launchBrowser({ allowedError: /unsafe-eval/ });
  const page = await browser.open(`http://127.0.0.1:${(server.address() as any).port}/`);
  await expect.poll(() => page.textContent("body")).toBe("Ada 0");
  expect(await page.title()).toBe("eval");
});
