import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { launchBrowser, screenshot, startSample } from "./support.js";

const OTHERS_CURSOR = '.cursor[data-owner="other"]';

async function pointAt(page: Page, [x, y]: number[]) {
  const table = (await page.locator("main").boundingBox())!;
  await page.mouse.move(table.x + (table.width * x) / 100, table.y + (table.height * y) / 100, { steps: 4 });
}

const placeOf = (page: Page, selector: string) =>
  page.locator(selector).evaluate(({ style }) => [style.left, style.top].map((it) => Math.round(parseFloat(it))));
const expectAt = (page: Page, selector: string, place: number[]) =>
  expect.poll(() => placeOf(page, selector)).toEqual(place);
const expectHolder = (page: Page, owner: string) =>
  expect.poll(() => page.locator(".puck").getAttribute("data-owner")).toBe(owner);

test("cursors are shared, and the puck belongs to whoever holds it", async () => {
  const url = await startSample("samples/cursors/server.ts");
  const browser = await launchBrowser();
  const ada = await browser.open(url);
  const bo = await browser.open(url, { width: 800, height: 600 });
  for (const page of [ada, bo]) await expect.poll(() => page.locator(".cursor").count()).toBe(2);

  await pointAt(ada, [50, 50]);
  await expectAt(bo, OTHERS_CURSOR, [50, 50]);
  await ada.mouse.down();
  await expectHolder(ada, "me");
  await pointAt(ada, [25, 30]);
  await expectAt(bo, ".puck", [25, 30]);
  await expectHolder(bo, "other");

  // It cannot be snatched.
  await pointAt(bo, [25, 30]);
  await bo.mouse.down();
  await pointAt(bo, [70, 60]);
  await bo.mouse.up();
  await expectAt(ada, OTHERS_CURSOR, [70, 60]);
  for (const page of [ada, bo]) await expectAt(page, ".puck", [25, 30]);
  await screenshot(bo, "cursors");

  // The last move, just before letting go, still counts.
  await pointAt(ada, [40, 40]);
  await ada.mouse.up();
  for (const page of [ada, bo]) await expectHolder(page, "nobody");
  for (const page of [ada, bo]) await expectAt(page, ".puck", [40, 40]);

  await pointAt(bo, [40, 40]);
  await bo.mouse.down();
  await expectHolder(bo, "me");
  await pointAt(bo, [102, 80]);
  await expectAt(ada, ".puck", [100, 80]);

  await bo.goto("about:blank");
  await expectHolder(ada, "nobody");
  expect(await ada.locator(".cursor").count()).toBe(1);
  await expectAt(ada, ".puck", [100, 80]);
});
