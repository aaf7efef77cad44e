import type { Page } from "playwright-core";
import { afterEach, expect, test, vi } from "vitest";
import { launchBrowser, screenshot, startSample } from "./support.js";

afterEach(() => void vi.unstubAllEnvs());

async function enterArena(settings: { BOTS: number; ROUND_SECONDS: number }, name = "Ada") {
  for (const [key, value] of Object.entries(settings)) vi.stubEnv(key, String(value));
  const browser = await launchBrowser();
  const page = await browser.open(`${await startSample("samples/arena/server.ts")}?name=${encodeURIComponent(name)}`);
  await expect.poll(() => page.textContent("#position")).not.toBe("");
  return page;
}

async function read(page: Page, selector: string) {
  return parseInt((await page.textContent(selector))!);
}

async function sum(page: Page, selector: string) {
  return (await page.locator(selector).allTextContents()).reduce((total, text) => total + Number(text), 0);
}

/** Goes right, then back left.  */
async function runThereAndBack(page: Page) {
  for (const [key, direction] of [
    ["d", 1],
    ["a", -1],
  ] as const) {
    const start = await read(page, "#position");
    await page.keyboard.down(key);
    await expect.poll(async () => direction * ((await read(page, "#position")) - start)).toBeGreaterThan(60);
    await page.keyboard.up(key);
  }
}

test("a player moves, and fires each weapon", async () => {
  const page = await enterArena({ BOTS: 0, ROUND_SECONDS: 600 }, "<b>Ada</b>");
  expect(await page.textContent("#scores .mine .name")).toBe("<b>Ada</b>");
  await runThereAndBack(page);

  await page.mouse.move(800, 350);
  for (const [index, weapon] of ["rockets", "plasma", "chaingun", "railgun"].entries()) {
    await page.keyboard.press(String(index + 1));
    expect(await page.getAttribute(`#${weapon}`, "aria-pressed")).toBe("true");
    const ammo = await read(page, "#ammo");
    await page.mouse.down();
    await expect.poll(() => read(page, "#ammo")).not.toBe(ammo);
    await expect.poll(() => read(page, `#${weapon}-rate`)).toBeGreaterThan(0);
    await page.mouse.up();
    expect(await read(page, `#${weapon}-cost`)).toBeGreaterThan(0);
  }
});

test("undisturbed movement at 150 ms needs no correction", async () => {
  const page = await enterArena({ BOTS: 0, ROUND_SECONDS: 600 });
  await page.locator("#latency").fill("150");
  expect(await page.textContent("#added-latency")).toBe("150 ms");

  // The jump in latency makes some inputs late, and so does a busy machine. A faulty prediction spoils every run.
  async function correctionsInOneRun() {
    const before = await read(page, "#corrections");
    for (let lap = 0; lap < 3; lap++) await runThereAndBack(page);
    return (await read(page, "#corrections")) - before;
  }
  await expect.poll(correctionsInOneRun, { timeout: 90_000 }).toBe(0);
});

test("I opens the inspector on the running game, and closes it", async () => {
  const page = await enterArena({ BOTS: 0, ROUND_SECONDS: 600 });
  await page.keyboard.press("i");
  await expect.poll(() => page.getByRole("tabpanel").innerText()).toMatch(/Player/);
  await page.getByRole("tab", { name: "Bandwidth" }).click();
  await runThereAndBack(page);
  await expect.poll(() => page.getByRole("tabpanel").innerText()).toMatch(/Player\s+[\d.]+ B\/s\s+[1-9]/);
  await screenshot(page, "arena-inspector");
  await page.keyboard.press("i");
  expect(await page.locator("tickwire-inspector").count()).toBe(0);
});

test("a new round brings another map, and keeps the score", async () => {
  // With five bots, everyone has a row on the scoreboard.
  const page = await enterArena({ BOTS: 5, ROUND_SECONDS: 12 });
  await expect.poll(() => page.locator("#feed li").count(), { timeout: 60_000 }).toBeGreaterThan(0);
  await screenshot(page, "arena");
  const [round, map] = [await read(page, "#round"), await page.textContent("#map")];
  const kills = await sum(page, "#scores .kills");
  expect(kills).toBeGreaterThan(0);

  await expect.poll(() => read(page, "#round"), { timeout: 60_000 }).toBe(round + 1);
  expect(await page.textContent("#map")).not.toBe(map);
  await expect.poll(() => page.textContent("#banner")).toBe("");
  const earlierKills = async () => (await sum(page, "#scores .kills")) - (await sum(page, "#scores .round-kills"));
  await expect.poll(earlierKills).toBeGreaterThanOrEqual(kills);
});
