import { readFile } from "node:fs/promises";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import type { Game } from "./inspected-game/client.js";
import { launchBrowser, screenshot, startSample } from "./support.js";

declare const game: Game;

const MARKUP = '<img src=x onerror="alert(1)">';

async function openGame() {
  const url = await startSample("spec/browser/inspected-game/server.ts");
  // The core tries generated code once, and the page's policy forbids it.
  const browser = await launchBrowser({ allowedError: /TrustedScript|'Function'|Function constructor/ });
  const page = await browser.open(url);
  await page.waitForFunction(() => "game" in globalThis && game.replica.find(game.theirs.net.id) !== undefined);
  return { browser, page };
}

const panelOf = (page: Page) => page.locator("tickwire-inspector .panel");
const viewOf = (page: Page) => page.getByRole("tabpanel");
const rowsOf = (page: Page) => viewOf(page).locator("> .grid tbody tr");
const openTab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
const press = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true }).click();
const cellsOf = (rows: Locator) =>
  rows.evaluateAll((all) => all.map((row) => Array.from(row.children, (cell) => cell.textContent)));
const idsOf = async (page: Page) => (await cellsOf(rowsOf(page))).map(([id]) => Number(id));
const detailOf = async (page: Page) => Object.fromEntries(await cellsOf(page.locator(".detail tbody tr")));
const expectText = (locator: Locator, text: string | RegExp) => expect.poll(() => locator.innerText()).toMatch(text);
const chooseFile = async (page: Page, name: string, buffer: Buffer) => {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open a recording")]);
  await chooser.setFiles({ name, buffer, mimeType: "application/octet-stream" });
};

test("a replica shows what it receives, and not what it is not sent", async () => {
  const { page } = await openGame();
  await page.evaluate(() => game.inspectReplica());
  await rowsOf(page).first().click();
  expect(await detailOf(page)).toEqual({
    name: '"Kestrel"',
    health: "100",
    position: "{x: 0, y: 0}",
    cargo: '(1) {"ore" → 3}',
    target: "undefined",
    ammo: "12",
    orders: '"attack"',
  });
  await rowsOf(page).nth(1).click();
  expect(await detailOf(page)).toMatchObject({ target: "Ship #1", ammo: "not sent", orders: "not sent" });
  await page.getByLabel("Filter").fill("ammo>0");
  expect(await idsOf(page)).toEqual([1]);

  await page.evaluate(() => game.theirs.net.transferOwnership(game.replica.peerId!));
  await expect.poll(() => detailOf(page)).toMatchObject({ ammo: "77" });
  await page.evaluate(() => game.theirs.net.despawn());
  await expectText(page.locator(".detail .bar"), "gone");
  expect(await idsOf(page)).toEqual([1]);
});

test("its tabs show layouts, traffic, timing, the round trip and corrections", async () => {
  const { page } = await openGame();
  await page.evaluate(() => (game.inspectReplica(), game.addRocks(40, 1)));
  await expect.poll(() => rowsOf(page).count()).toBe(42);
  await rowsOf(page).nth(1).click();
  await screenshot(page, "inspector-entities");

  await openTab(page, "Layouts");
  await viewOf(page).getByLabel("Class").selectOption("Ship");
  const layout = await cellsOf(rowsOf(page));
  expect(layout).toContainEqual(["1", "health", "int(0, 100)", "all", "2", "1"]);
  expect(layout).toContainEqual(["6", "orders", "string", "group team", "10", "2"]);
  await expectText(viewOf(page), "@Rpc fire(angle(8)) to authority");
  await screenshot(page, "inspector-layouts");

  await openTab(page, "Bandwidth");
  await expectText(rowsOf(page).first(), /Rock\s+[\d.]+ kB\/s/);
  await screenshot(page, "inspector-bandwidth");
  await rowsOf(page).first().click();
  expect((await cellsOf(rowsOf(page))).slice(0, 2).map(([, name]) => name)).toEqual(["position", "spin"]);
  // In one step, as each refresh replaces the paths.
  const areas = await viewOf(page).evaluate((view) =>
    Array.from(view.querySelectorAll("path"), (it) => it.getBBox().height),
  );
  expect(Math.min(...areas.slice(0, 2))).toBeGreaterThan(0);
  expect(Math.max(...areas)).toBeLessThanOrEqual(1);

  await openTab(page, "Timing");
  await expectText(viewOf(page), /[1-9][\d.]* frames a second/);
  await screenshot(page, "inspector-timing");
  await openTab(page, "Peers");
  await expectText(rowsOf(page), /1\s+master client\s+connected\s+[\d.]+ ms/);

  await openTab(page, "Prediction");
  await page.evaluate(() => (game.mine.health = 60));
  await expectText(rowsOf(page).first(), /Ship #1\s+health/);
  await expectText(viewOf(page).locator("figcaption"), /[1-9]/);
  await screenshot(page, "inspector-prediction");
  const violations = await page.evaluate(() => game.violations);
  expect(violations.filter((it) => !it.includes("Function"))).toEqual([]);
});

test("a world in a container shows every field, and pages and filters 12,000 entities", async () => {
  const { page } = await openGame();
  await page.evaluate(() => (game.addRocks(12_000), game.inspectWorld()));
  expect(await panelOf(page).boundingBox()).toEqual(await page.locator("aside").boundingBox());
  await expectText(viewOf(page).locator("> .grid .pager"), "1–50 of 12,002");
  expect(await panelOf(page).locator("*").count()).toBeLessThan(1000);
  await rowsOf(page).nth(1).click();
  expect(await detailOf(page)).toMatchObject({ ammo: "77", orders: '"ambush"' });
  await press(page, "Dismiss");
  await press(page, "Next");
  expect((await idsOf(page))[0]).toBe(51);
  await screenshot(page, "inspector-world");

  const searches = {
    "#9000": [9000],
    "mass > 11997": [12_001, 12_002],
    magp: [2],
    "owner=1": [1],
    "ship health<20": [2],
    "<": [],
  };
  for (const [query, ids] of Object.entries(searches)) {
    await page.getByLabel("Filter").fill(query);
    expect(await idsOf(page), query).toEqual(ids);
  }
  await page.getByLabel("Filter").fill("");
  await viewOf(page).getByLabel("Class").selectOption("Ship");
  expect(await idsOf(page)).toEqual([1, 2]);

  await openTab(page, "Peers");
  await expect.poll(() => rowsOf(page).count()).toBe(1);
  await page.evaluate(() => game.replica.close());
  await expectText(viewOf(page), "No peers");
});

test("names and values that look like markup stay text, and a huge value is cut", async () => {
  const { page } = await openGame();
  await page.evaluate((name) => ((game.theirs.name = name), game.addSign(), game.inspectReplica()), MARKUP);
  await rowsOf(page).filter({ hasText: "<b>Sign</b>" }).click();
  const detail = await detailOf(page);
  expect(detail[MARKUP]).toBe('"</td><script>alert(2)</script>"');
  expect(detail.tiles).toMatch(/^\(50000\) \[0, 0, .{1900,2000}…$/);
  await expectText(rowsOf(page).nth(1), "<img src=x");
  await screenshot(page, "inspector-markup");

  await openTab(page, "Layouts");
  await viewOf(page).getByLabel("Class").selectOption("<b>Sign</b>");
  await expectText(viewOf(page), MARKUP);
  await openTab(page, "Bandwidth");
  await page.getByLabel("Split").selectOption("Fields of <b>Sign</b>");
  await expectText(viewOf(page), MARKUP);
  expect(await panelOf(page).locator("img, script, td *, option *").count()).toBe(0);
});

test("the page's styles and the inspector's leave each other alone", async () => {
  const { page } = await openGame();
  const looksOf = (locator: Locator) =>
    locator.evaluate((it) => {
      const { color, font, letterSpacing, direction, padding, background } = getComputedStyle(it);
      return [color, font, letterSpacing, direction, padding, background, it.getBoundingClientRect().toJSON()];
    });
  const text = page.getByText("The page's own text");
  const before = await looksOf(text);
  await page.evaluate(() => game.inspectReplica());
  expect(await looksOf(text)).toEqual(before);

  const parts = [panelOf(page), page.getByRole("tab", { name: "Peers" }), rowsOf(page).first()];
  const calm = await Promise.all(parts.map(looksOf));
  await page.evaluate(() => document.documentElement.classList.add("unruly"));
  await screenshot(page, "inspector-unruly");
  expect(await Promise.all(parts.map(looksOf))).toEqual(calm);
});

test("the game keeps its keys, and hears nothing that is meant for the inspector", async () => {
  const { page } = await openGame();
  const takeHeard = () => page.evaluate(() => game.heard.splice(0));
  const focused = () => page.evaluate(() => document.activeElement!.localName);
  await page.evaluate(() => game.inspectReplica());
  await page.locator("canvas").focus();

  await rowsOf(page).first().click();
  await page.mouse.wheel(0, 100);
  await press(page, "Fold");
  await page.keyboard.press(" ");
  expect(await viewOf(page).count()).toBe(0);
  await press(page, "Unfold");
  expect(await takeHeard()).toEqual(["keydown  ", "keyup  "]);
  expect(await focused()).toBe("canvas");

  await page.keyboard.down("w");
  await page.getByLabel("Filter").click();
  await page.keyboard.up("w");
  await page.keyboard.type("magpie");
  expect(await idsOf(page)).toEqual([2]);
  expect(await takeHeard()).toEqual(["keydown w", "keyup w"]);
  await page.keyboard.press("Escape");
  expect(await focused()).toBe("canvas");

  const { x, y } = (await panelOf(page).boundingBox())!;
  await page.mouse.move(x + 30, y + 20);
  await page.mouse.down();
  await page.mouse.move(x - 170, y + 120);
  await page.mouse.up();
  expect(await panelOf(page).boundingBox()).toMatchObject({ x: x - 200, y: y + 100 });
});

test("closing leaves no element, timer, listener or observer behind", async () => {
  const { page } = await openGame();
  const devtools = await page.context().newCDPSession(page);
  const traces = async () => {
    const { result } = await devtools.send("Runtime.evaluate", { expression: "window" });
    const { listeners } = await devtools.send("DOMDebugger.getEventListeners", { objectId: result.objectId! });
    const inPage = await page.evaluate(() => ({
      html: document.documentElement.outerHTML,
      sheets: document.adoptedStyleSheets.length,
      observers: Reflect.get(game.replica, "core").observers.size,
      intervals: Reflect.get(window, "intervals").size,
    }));
    return { ...inPage, listeners: listeners.length };
  };
  await page.evaluate(() => {
    const { setInterval: set, clearInterval: clear } = window as Window;
    const intervals = new Set<number>();
    Object.assign(window, {
      intervals,
      setInterval: (handler, delay) => [...intervals.add(set(handler, delay))].at(-1),
      clearInterval: (id) => (intervals.delete(id), clear(id)),
    });
  });
  await page.locator("canvas").click();
  const before = await traces();

  await page.evaluate(() => game.inspectReplica());
  await press(page, "Record");
  expect(await traces()).toMatchObject({ observers: before.observers + 2, intervals: 2 });
  await page.evaluate(() => (game.closeInspector(), game.closeInspector()));
  expect(await traces()).toEqual(before);
  expect(await page.evaluate(() => game.replica.connection.status)).toBe("connected");
});

test("wrong arguments are errors that say what to give", async () => {
  const { page } = await openGame();
  await expect(page.evaluate(() => game.mountInspector({} as never))).rejects.toThrow("takes a World, a Replica");
  await expect(page.evaluate(() => game.mountInspector(game.world, { container: null! }))).rejects.toThrow(
    "give an element",
  );
  expect(await panelOf(page).count()).toBe(0);
});

test("it mounts on a recording, in another document, and takes a dropped file", async () => {
  const { page } = await openGame();
  const file = await page.evaluateHandle(() => new game.Recorder(game.replica).stop());
  await file.evaluate((bytes) => {
    const frame = Object.assign(document.createElement("iframe"), { width: "600", height: "400" });
    const container = document.body.appendChild(frame).contentDocument!.body;
    game.mountInspector(new game.Recording(bytes), { container });
  });
  const panel = page.frameLocator("iframe").locator(".panel");
  await expectText(panel, /Recording · peer 1[^]*Magpie/);
  expect(await panel.evaluate((it) => getComputedStyle(it).display)).toBe("flex");

  await page.evaluate(() => game.mountInspector());
  const dataTransfer = await file.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([bytes], "dropped.tickwire"));
    return transfer;
  });
  await panelOf(page).dispatchEvent("drop", { dataTransfer });
  await expectText(panelOf(page), /dropped\.tickwire[^]*Magpie/);
});

test("a recording made in the inspector plays in a page that has no game classes", async () => {
  const { browser, page: live } = await openGame();
  const runTicks = async (count: number) => {
    const until = count + (await live.evaluate(() => game.replica.tick));
    await expect.poll(() => live.evaluate(() => game.replica.tick)).toBeGreaterThan(until);
  };
  await live.evaluate(() => game.inspectReplica());
  await press(live, "Record");
  await runTicks(10);
  await live.evaluate(() => ((game.theirs.health = 5), game.addSign(), game.addRocks(10, 1)));
  await runTicks(90);
  const [download] = await Promise.all([live.waitForEvent("download"), press(live, /^Save/)]);
  expect(download.suggestedFilename()).toMatch(/\.tickwire$/);
  const file = await readFile(await download.path());

  await chooseFile(live, "match.tickwire", file);
  await expectText(panelOf(live).locator("header"), "match.tickwire");
  expect(await idsOf(live)).toEqual([1, 2]);
  await press(live, "Back to live");
  expect(await idsOf(live)).toHaveLength(13);
  await live.close();

  const page = await browser.open(await startSample("samples/inspector/server.ts"));
  await screenshot(page, "inspector-empty");
  await chooseFile(page, "match.tickwire", file);
  await rowsOf(page).first().click();
  expect(await detailOf(page)).toMatchObject({ ammo: "12", orders: '"attack"' });
  await rowsOf(page).nth(1).click();
  expect(await detailOf(page)).toMatchObject({ health: "15", ammo: "not sent", orders: "not sent" });

  const position = page.getByLabel("Position");
  const end = (await position.getAttribute("max"))!;
  await page.getByLabel("Speed").selectOption("0.1×");
  await press(page, "Play");
  await expect.poll(() => position.inputValue()).not.toBe("0");
  await press(page, "Pause");
  const paused = await position.inputValue();
  await page.waitForTimeout(800);
  expect(await position.inputValue()).toBe(paused);

  await page.getByLabel("Speed").selectOption("4×");
  await press(page, "Play");
  await expect.poll(() => position.inputValue()).toBe(end);
  expect(await detailOf(page)).toMatchObject({ health: "5" });
  await expectText(rowsOf(page).nth(2), MARKUP);
  await screenshot(page, "inspector-recording");
  await openTab(page, "Bandwidth");
  await expectText(rowsOf(page).filter({ hasText: "Rock" }), /[1-9][\d.]* k?B\/s/);

  await openTab(page, "Entities");
  await position.fill("0");
  expect(await idsOf(page)).toEqual([1, 2]);
  expect(await detailOf(page)).toMatchObject({ health: "15" });

  await position.press("ArrowRight");
  expect(await position.inputValue()).toBe("1");

  const alert = page.getByRole("alert");
  await chooseFile(page, "photo.png", Buffer.from("\x89PNG and so on, for a while"));
  await expectText(alert, "photo.png: This is not a tickwire recording");
  await chooseFile(page, "future.tickwire", Buffer.from(file).fill(9, 12, 13));
  await expectText(alert, /has format 9.*update tickwire/);
  await chooseFile(page, "short.tickwire", file.subarray(0, -200));
  await expectText(alert, /ends after \d+ whole frames: the file is cut short/);
  await position.fill((await position.getAttribute("max"))!);
  expect(await idsOf(page)).toHaveLength(13);
  await screenshot(page, "inspector-cut-short");

  const headerEnd = 24 + file.readUInt32LE(16);
  await chooseFile(page, "header.tickwire", file.subarray(0, headerEnd));
  await expectText(alert, "ends after 0 whole frames");
  await press(page, "Play");
  await expectText(viewOf(page), "No entities");
});
