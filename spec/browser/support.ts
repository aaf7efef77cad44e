import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";

function findChromium() {
  const candidates = process.env
    .PATH!.split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)));
  const path = process.env.CHROMIUM ?? candidates.find((it) => existsSync(it));
  if (!path) throw new Error("The browser tests need chromium on PATH, or its path in CHROMIUM.");
  return path;
}

/** Runs a sample's server until the test ends, and gives the address of its page. */
export async function startSample(script: string) {
  const server = spawn(process.execPath, ["--import", "tsx", script], {
    env: { ...process.env, PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill());
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), once(server, "exit")]);
  const url = /http:\S+/.exec(String(line))?.[0];
  if (!url) throw new Error(`${script} ended, or printed no address`);
  return url;
}

/** A browser for this test. The test fails if one of its pages throws or logs an error. */
export async function launchBrowser({ allowedError }: { allowedError?: RegExp } = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
  const errors: string[] = [];
  onTestFinished(async () => {
    await browser.close();
    expect(errors.filter((it) => !allowedError?.test(it))).toEqual([]);
  });
  return {
    async open(url: string, viewport = { width: 1100, height: 700 }) {
      const page = await browser.newPage({ viewport });
      page.on("pageerror", (error) => errors.push(String(error.stack)));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await page.goto(url);
      return page;
    },
  };
}

export async function screenshot(page: Page, name: string) {
  await page.screenshot({ path: `.cache/screenshots/${name}.png` });
}
