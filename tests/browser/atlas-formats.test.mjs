// Chromium draws a CSS atlas, and Phaser a Starling atlas, as they draw the loose images.
/* global Phaser */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith, painted, pattern } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open } from "./harness.mjs";

const NAMES = ["ok", "a&b 'c'", "1 鹭 (1)", "x;y=[z]", "tall"];
const art = (zoom) =>
  Object.fromEntries(NAMES.map((name, i) => [`${name}.png`, painted(30 + 3 * i, 26 + 6 * i, pattern(30 + 3 * i, 26 + 6 * i, [i, 5, 7 - i, 2 * i], i), zoom)]));
const under = (folder, files) => Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${folder}/${name}`, bytes]));
const sources = (zoom) => Object.values(art(zoom)).map((png) => `data:image/png;base64,${png.toString("base64")}`);

for (const zoom of [1, 2]) {
  test(`a CSS atlas of art at the scale ${zoom} looks like the images`, async () => {
    const atlas = `atlas\nformat = "css"\nmay-grow = true\nanimations = false\nmax-size = ${60 * zoom}\nsource-scale = ${zoom}\nresample = "nearest"\npivot = [0, 1]`;
    const project = folderWith({
      ...under("assets/ui", art(zoom)),
      "index.html": `${pageWith([], "")}<link rel="stylesheet" href="assets/ui.css"><style>* { box-sizing: border-box } div { zoom: ${zoom} } img { image-rendering: pixelated }</style>`,
      "aigrette.toml": chain("scan", atlas, "version"),
    });
    aigrette("publish", project, "--strict");
    const { page, faults, requests } = await open(path.join(project, "dist/publish"));
    const shot = async (elements) => {
      await page.evaluate((elements) => {
        document.querySelector("div")?.remove();
        const row = document.body.appendChild(document.createElement("div"));
        row.append(...elements.map(([tag, fields]) => Object.assign(document.createElement(tag), fields)));
      }, elements);
      await page.waitForLoadState("networkidle");
      await page.evaluate(() =>
        Promise.all([...document.querySelectorAll("div > *")].map((one) =>
          Object.assign(new Image(), { src: one.src ?? getComputedStyle(one).backgroundImage.slice(5, -2) }).decode())));
      return page.locator("div").screenshot();
    };
    const sprites = await shot(NAMES.map((name) => ["span", { className: `ui-${name.replaceAll(" ", "-")}` }]));
    keep(`css-atlas-${zoom}`, sprites);
    assert.equal(await page.evaluate(() => getComputedStyle(document.querySelector("span")).transformOrigin), "0px 26px");
    assert.ok(sprites.equals(await shot(sources(1).map((src) => ["img", { src }]))));
    assert.deepEqual(faults, []);
    assert.ok(requests.some((url) => /ui-1\.[0-9a-f]{8}\.png$/.test(url)), requests.join());
  });
}

async function inPhaser({ names, loose }) {
  const preload = function () {
    this.load.pack("pack", "assets/pack.json");
    names.forEach((name, index) => this.load.image(name, loose[index]));
  };
  const scene = await new Promise((resolve) => {
    new Phaser.Game({ type: Phaser.CANVAS, width: 260, height: 60, banner: false, scene: { preload, create() { resolve(this); } } });
  });
  const picture = async (texture) => {
    scene.children.removeAll(true);
    const sprites = names.map((name, index) => scene.add.image(index * 50, 0, ...texture(name)).setOrigin(0));
    await new Promise((resolve) => scene.game.events.once("postrender", resolve));
    return { sizes: sprites.map(({ width, height }) => [width, height]), png: scene.game.canvas.toDataURL() };
  };
  return [await picture((name) => ["ui", name]), await picture((name) => [name])];
}

// Phaser 3 swaps the two sizes of a trimmed frame in this format.
for (const [engine, trim] of [["phaser", "tight"], ["phaser3", "none"]]) {
  test(`${engine} draws a Starling atlas like the images`, async () => {
    const project = folderWith({
      ...under("assets/ui", art(1)),
      "engine.js": fs.readFileSync(path.join(ROOT, "node_modules", engine, "dist/phaser.min.js")),
      "index.html": pageWith(["engine.js"], ""),
      "aigrette.toml": chain("scan", `atlas\nformat = "starling"\nmay-grow = true\ntrim = "${trim}"`, "phaser-pack", 'version\nexclude = ["*.js"]'),
    });
    aigrette("publish", project, "--strict");
    const { page, faults, requests } = await open(path.join(project, "dist/publish"));
    const [frames, images] = await page.evaluate(inPhaser, { names: NAMES, loose: sources(1) });
    keep(`starling-${engine}`, Buffer.from(frames.png.split(",")[1], "base64"));
    assert.deepEqual(frames, images);
    assert.deepEqual(faults, []);
    assert.ok(requests.some((url) => /ui\.[0-9a-f]{8}\.png$/.test(url)), requests.join());
  });
}
