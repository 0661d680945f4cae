// Live swaps in Egret, against the stand-in for its engine.
/* global egret, RES */
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { painted, pageWith, runtime, solid } from "./art.mjs";
import { chain, folderWith, keep, shows } from "./harness.mjs";
import { BLUE, GREEN, RED, YELLOW, running } from "./live.mjs";
import { aseprite, square } from "./working-files.mjs";

const ENGINE = { "assetsmanager.js": fs.readFileSync(new URL("egret-stand-in.js", import.meta.url)) };
const WHITE = [255, 255, 255];

/**
 * Runs in the page. `ui.b` is in a cached container, and a second `ui.a` waits off the stage.
 * @param {string} renderMode
 */
function game(renderMode) {
  window.Main = class extends egret.DisplayObjectContainer {
    constructor() {
      super();
      const bitmap = async (key, x) => Object.assign(new egret.Bitmap(await RES.getResAsync(key)), { x });
      window.show = async (key, x) => void this.addChild(await bitmap(key, x));
      RES.loadConfig("resource/default.res.json", "resource/").then(async () => {
        const cached = Object.assign(new egret.DisplayObjectContainer(), { cacheAsBitmap: true });
        await window.show("ui.a", 0);
        await window.show("sky", 50);
        cached.addChild(await bitmap("ui.b", 100));
        this.addChild(cached);
        const waiting = await bitmap("ui.a", 200);
        window.showWaiting = () => (this.addChild(waiting), waiting.width);
      });
    }
  };
  egret.runEgret({ renderMode });
}

/** @type {(renderMode: string, commands: string[], more?: object) => ReturnType<typeof running>} */
function start(renderMode, commands, more = {}) {
  const scripts = { ...ENGINE, ...runtime("pct.js", "egret-pct.js") };
  const player = `<div class="egret-player" style="width: 960px; height: 540px" data-entry-class="Main" data-scale-mode="noScale"></div>`;
  const project = folderWith({
    ...scripts,
    "index.html": pageWith(Object.keys(scripts), `onload = () => (${game})("${renderMode}")`) + player,
    "resource/ui/a.png": solid(20, 20, RED),
    "resource/ui/b.png": solid(24, 24, BLUE),
    "resource/later/c.png": solid(10, 10, RED),
    "resource/sky.png": solid(20, 20, RED),
    "aigrette.toml": `engine = "egret"\n${chain("import", "scan", ...commands)}`,
    ...more,
  });
  return running(project, "--profile", "publish");
}

/** @type {(options: string) => string} */
const atlas = (options) => `atlas\neffort = "fast"\n${options}`;
const CHAINS = [
  ["canvas", "loose images", []],
  ["webgl", "hashed loose images", ["version"]],
  ["webgl", "images under the version controller", ['version\nexclude = ["**/*.png"]\ncontroller = "versions.js"']],
  ["canvas", "a sheet", [atlas('format = "egret"')]],
  ["webgl", "hashed sheets", [atlas('format = "egret"\nmax-size = 44'), "version"]],
  ["canvas", "pct with a page for each frame", [atlas('format = "pct"\nmax-size = 44')]],
  ["webgl", "hashed pct", [atlas('format = "pct"'), "version"]],
];
for (const [renderMode, name, commands] of CHAINS) {
  test(`Egret swaps ${name} (${renderMode})`, async () => {
    const { page, save, faults, isSamePage } = await start(renderMode, commands);
    await shows(page, [5, 5, RED], [55, 5, RED], [105, 5, BLUE]);
    await save("resource/ui/a.png", solid(20, 20, GREEN));
    await shows(page, [5, 5, GREEN], [55, 5, RED], [105, 5, BLUE]);
    await save("resource/sky.png", solid(30, 30, YELLOW));
    await shows(page, [5, 5, GREEN], [77, 27, YELLOW]);
    // The frame becomes the largest, and gets an empty border to trim.
    await save("resource/ui/a.png", painted(40, 40, (x, y) => (x < 6 || y < 4 ? [0, 0, 0, 0] : [...YELLOW, 255])));
    await shows(page, [3, 10, WHITE], [8, 6, YELLOW], [37, 37, YELLOW], [102, 2, BLUE], [121, 21, BLUE]);
    await save("resource/later/c.png", solid(10, 10, GREEN));
    await save("resource/ui/b.png", solid(24, 24, RED));
    await shows(page, [37, 37, YELLOW], [105, 5, RED]);
    await isSamePage();
    assert.equal(await page.evaluate(() => window.show("later.c", 150).then(window.showWaiting)), 40);
    await shows(page, [155, 5, GREEN], [237, 37, YELLOW]);
    keep(`live-egret-${name.replaceAll(" ", "-")}`, await page.screenshot());
    await isSamePage();
    assert.deepEqual(faults, []);
  });
}

for (const commands of [[], [atlas('format = "egret"'), "version"]]) {
  test(`Egret swaps imported ${commands.length ? "frames" : "loose images"}`, async () => {
    const hero = (colour) => aseprite(20, 20, [[colour, 50], [BLUE, 50]]);
    const files = { "resource/ui/hero.aseprite": hero(RED), "resource/ui/ok.svg": square(20, BLUE) };
    const { page, save, faults, isSamePage } = await start("webgl", commands, files);
    await shows(page, [105, 5, BLUE]);
    await page.evaluate(() => Promise.all([window.show("ui.hero_0", 300), window.show("ui.ok", 350)]));
    await shows(page, [305, 5, RED], [355, 5, BLUE]);
    await save("resource/ui/hero.aseprite", hero(GREEN));
    await save("resource/ui/ok.svg", square(30, YELLOW));
    await shows(page, [305, 5, GREEN], [377, 27, YELLOW]);
    await isSamePage();
    assert.deepEqual(faults, []);
  });
}

test("an image that an Egret game frees and loads again has its new picture", async () => {
  const { page, save, isSamePage } = await start("canvas", []);
  await shows(page, [55, 5, RED], [105, 5, BLUE]);
  await save("resource/sky.png", solid(20, 20, GREEN));
  await shows(page, [55, 5, GREEN]);
  await page.evaluate(() => (RES.destroyRes("sky"), window.show("sky", 300)));
  await shows(page, [305, 5, GREEN]);
  await isSamePage();
});

test("Egret reloads when an image that the game has cut into frames gets another size", async () => {
  const { page, save, reloads, isSamePage } = await start("webgl", []);
  await shows(page, [55, 5, RED], [105, 5, BLUE]);
  await page.evaluate(async () => {
    window.half = new egret.SpriteSheet(await RES.getResAsync("sky")).createTexture("half", 0, 0, 10, 20);
  });
  await save("resource/sky.png", solid(20, 20, GREEN));
  await shows(page, [55, 5, GREEN]);
  await isSamePage();
  await save("resource/sky.png", solid(30, 30, BLUE));
  await reloads();
  await shows(page, [77, 27, BLUE]);
});

test("Egret reloads when a frame moves to a sheet that is not loaded", async () => {
  const unused = { "resource/ui/z.png": solid(30, 30, GREEN) };
  const { page, save, reloads } = await start("canvas", [atlas('format = "egret"\nmax-size = 44')], unused);
  await shows(page, [5, 5, RED], [105, 5, BLUE]);
  await save("resource/ui/a.png", solid(40, 40, YELLOW));
  await reloads();
  await shows(page, [37, 37, YELLOW], [105, 5, BLUE]);
});
