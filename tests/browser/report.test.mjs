// The page of `publish --report`, opened as a file. tests/cli/report.rs checks its figures.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { png, solid } from "./art.mjs";
import { aigrette, chain, folderWith, keep, shows, visit } from "./harness.mjs";

const MARKUP = `</script><img src=x onerror="window.escaped=1"><!--`;
const [RED, BLUE] = [
  [255, 0, 0],
  [0, 0, 255],
];

async function report(images, group, ...commands) {
  const resources = Object.keys(images).map((name, index) => ({ name, type: "image", url: `${index}.png` }));
  const project = folderWith({
    "aigrette.toml": chain(...commands),
    "default.res.json": JSON.stringify({ resources, groups: [{ name: group, keys: Object.keys(images).join() }] }),
    ...Object.fromEntries(Object.values(images).map((image, index) => [`${index}.png`, image])),
    "<b>unused.txt": "",
  });
  aigrette("publish", project, "--report", path.join(project, "report.html"));
  return visit(pathToFileURL(path.join(project, "report.html")).href);
}

const texts = (page, selector) => page.locator(selector).allTextContents();

for (const atlas of ['format = "pct"', 'format = "egret"', 'format = "pixi"\nrotate = true', 'format = "json"\nlayout = "polygon"']) {
  test(`a search marks a frame where the page has it, with ${atlas.replace("\n", " and ")}`, async () => {
    const images = { "ui.red": solid(60, 20, RED), "ui.blue": solid(24, 70, BLUE), "fx.spark": png(30, 30, [2, 2, 2, 2], 1) };
    const { page, faults, requests } = await report(images, "all", `atlas\n${atlas}`, "version");
    assert.equal(await page.locator("figure:visible").count(), 2);
    assert.deepEqual((await texts(page, "path title")).sort(), ["fx.spark (30×30)", "ui.blue (24×70)", "ui.red (60×20)"]);

    for (const [word, colour] of Object.entries({ RED, BLUE })) {
      await page.getByRole("searchbox").fill(word);
      assert.deepEqual(await texts(page, "figure:visible .found"), [`ui.${word.toLowerCase()}`]);
      const { x, y, width, height } = await page.locator("path.hit").boundingBox();
      const [left, top, right, bottom] = [x + 8, y + 8, x + width - 8, y + height - 8].map(Math.round);
      await shows(page, [left, top, colour], [right, bottom, colour]);
    }
    keep("report", await page.screenshot());
    await page.getByRole("searchbox").fill("");
    assert.equal(await page.locator("figure:visible").count(), 2);
    assert.deepEqual([faults, requests], [[], []]);
  });
}

test("names stay text, and each table has its rows", async () => {
  const images = { [`ui.${MARKUP}`]: solid(8, 8, RED), "ui.twin": solid(8, 8, RED) };
  const { page, faults } = await report(images, MARKUP, 'atlas\nformat = "egret"', "version");
  assert.deepEqual(await texts(page, "#groups summary"), [MARKUP]);
  assert.deepEqual(await texts(page, "path title"), [`ui.${MARKUP} (8×8)\nui.twin (8×8)`]);
  assert.deepEqual(await texts(page, "#unused td:first-child"), ["<b>unused.txt"]);
  assert.deepEqual(await texts(page, "#duplicates td:not(.amount)"), ["1.png", "0.png"]);
  assert.deepEqual(await texts(page, "#commands td:first-child"), ["references", "atlas", "version", "output"]);

  await page.getByRole("searchbox").fill("<img");
  assert.deepEqual(await texts(page, "output, .found"), ["1 frame, 0 files", `ui.${MARKUP}`]);
  await page.getByRole("searchbox").fill("1.png");
  assert.deepEqual(await texts(page, "#files tr:first-child li"), ["atlas merged into the atlas `ui`"]);
  assert.deepEqual([await page.locator("img").count(), await page.evaluate("window.escaped"), faults], [1, undefined, []]);
});
