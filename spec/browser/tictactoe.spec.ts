import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { launchBrowser, screenshot, startSample } from "./support.js";

const expectStatus = (page: Page, text: string) =>
  expect.poll(() => page.getByRole("status").innerText()).toContain(text);
const play = (page: Page, cell: number) => page.locator(".board button").nth(cell).click();
const boardOf = (page: Page) =>
  page.locator(".board button").evaluateAll((cells) => cells.map((it) => /[XO]$/.exec(it.ariaLabel!) ?? ".").join(""));

test("two play, a third watches from the middle of the game, and takes the seat that falls free", async () => {
  const url = await startSample("samples/tictactoe/server.ts");
  const browser = await launchBrowser();
  const x = await browser.open(url);
  await expectStatus(x, "another tab");
  const o = await browser.open(url);
  await expectStatus(x, "Your turn");
  await expectStatus(o, "X to move");
  expect(await o.locator(".board button:enabled").count()).toBe(0);

  await play(x, 0);
  await play(o, 1);
  await play(x, 4);
  const spectator = await browser.open(url);
  await expectStatus(spectator, "O to move");
  expect(await boardOf(spectator)).toBe("XO..X....");
  expect(await spectator.locator(".board button:enabled").count()).toBe(0);

  await play(o, 2);
  await play(x, 8);
  await expectStatus(x, "You win");
  await expectStatus(spectator, "X wins");
  expect(await spectator.locator(".winning").count()).toBe(3);
  expect(await spectator.locator("li.X").innerText()).toBe("X 1 won");
  expect(await spectator.locator(".rematch").count()).toBe(0);

  await o.getByText("Ask for a rematch").click();
  await x.getByText("Accept the rematch").waitFor();
  await screenshot(x, "tictactoe");
  await x.getByText("Accept the rematch").click();
  await expectStatus(o, "Your turn");
  await play(o, 4);
  await expect.poll(() => boardOf(spectator)).toBe("....O....");

  await x.goto("about:blank");
  await expectStatus(spectator, "Your turn");
  expect(await boardOf(spectator)).toBe(".........");
  await play(spectator, 6);
  await expect.poll(() => boardOf(o)).toBe("......X..");
});
