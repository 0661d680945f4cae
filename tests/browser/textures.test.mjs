// What a game does with textures besides drawing them: it reads their pixels, cuts them up, and frees them.
/* global Phaser, PIXI */
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { painted, png } from "./art.mjs";
import { aigrette, chain, folderWith, open } from "./harness.mjs";
import { pageFor } from "./stage.mjs";

async function inRelease(engine, art, commands, code, options) {
  const page = Object.entries(pageFor(engine)).map(([name, contents]) => [`public/${name}`, contents]);
  const config = `input = ["assets/**"]\nroot = "public"\npublish.out = "public/packed"\n${chain("scan", ...commands)}`;
  const project = folderWith({ ...art, ...Object.fromEntries(page), "aigrette.toml": config });
  aigrette("publish", project, "--strict");
  const warnings = [];
  const listen = async (page) => page.on("console", (line) => line.type() === "warning" && warnings.push(line.text()));
  const opened = await open(path.join(project, "public"), listen);
  const result = await opened.page.evaluate(code, options);
  assert.deepEqual([...opened.faults, ...warnings.filter((text) => !/GL Driver|AudioContext|swiftshader/i.test(text))], []);
  return result;
}

/** Three cells of 12×12 units, each of another red, with a transparent border of 4 on the left and the top. */
const strip = (zoom) => painted(36, 12, (x, y) => (x < 4 || y < 4 ? [0, 0, 0, 0] : [50 + 100 * Math.floor(x / 12), 0, 0, 255]), zoom);

/** Runs in the page. */
function readInPhaser({ scale, renderer }) {
  Aigrette.installPhaser(Phaser, { scale });
  return new Promise((resolve) => {
    async function create() {
      const { textures } = this;
      const reds = (key, frame, places) => places.map(([x, y]) => textures.getPixel(x, y, key, frame)?.red ?? 0);
      const along = [2, 10, 14, 34].map((x) => [x, 8]);
      const sheets = ["strip", "whole"].map((frame) => {
        const sheet = textures.addSpriteSheetFromAtlas(frame, { atlas: "ui", frame, frameWidth: 12, frameHeight: 12 });
        const cells = sheet.getFrameNames().map((name) => this.add.image(0, 0, frame, name));
        return cells.map((cell) => `${cell.width}×${cell.height}: ${reds(frame, cell.frame.name, [[8, 8]])}`);
      });
      const copy = await createImageBitmap(await (await fetch(textures.getBase64("ui", "whole"))).blob());
      resolve({
        frame: reds("ui", "strip", along),
        loose: reds("loose", undefined, along),
        alphas: [2, 6].map((y) => textures.getPixelAlpha(20, y, "ui", "strip") ?? 0),
        sheets,
        copy: [copy.width, copy.height],
      });
    }
    function preload() {
      this.load.pack("assets", "packed/assets/pack.json");
    }
    new Phaser.Game({ type: Phaser[renderer], width: 64, height: 64, banner: false, scene: { preload, create } });
  });
}

for (const [renderer, scales, scale] of [
  ["WEBGL", "[2, 1, 0.5]", 1],
  ["WEBGL", "[2, 1, 0.5]", 2],
  ["WEBGL", "[2, 1, 0.5]", 0.5],
  ["CANVAS", "[2]", 2],
]) {
  test(`Phaser's pixel reads and sub-sheets are in the game's units at ${scale}x (${renderer})`, async () => {
    const art = Object.fromEntries(["ui/strip", "ui/whole", "loose"].map((name) => [`assets/${name}.png`, strip(2)]));
    const scaled = `source-scale = 2\nscales = ${scales}\nresample = "nearest"`;
    const atlas = `atlas\nformat = "phaser"\n${scaled}\nrules = [{ match = "**/whole.png", trim = "none" }]`;
    const commands = [atlas, `variants\n${scaled}`, "phaser-pack"];
    const cells = ["12×12: 50", "12×12: 150", "12×12: 250"];
    assert.deepEqual(await inRelease("phaser", art, commands, readInPhaser, { scale, renderer }), {
      frame: [0, 50, 150, 250],
      loose: [0, 50, 150, 250],
      alphas: [0, 255],
      sheets: [cells, cells],
      copy: [36, 12],
    });
  });
}

/** Runs in the page. */
async function unloadInPixi(resolution) {
  const { Assets } = PIXI;
  await Assets.init({ manifest: "packed/assets/manifest.json", texturePreference: { resolution } });
  const pages = () => [...new Set(["a", "b", "c"].map((name) => Assets.get(name).source))];
  await Assets.loadBundle("level");
  const before = pages();
  await Assets.unloadBundle("level");
  const kept = before.filter((page) => !page.destroyed).length;
  const known = ["level", "a", "b", "c"].filter((name) => Assets.cache.has(name));
  await Assets.loadBundle("level");
  return { loaded: before.length, kept, known, back: pages().filter((page) => !page.destroyed).length };
}

for (const [resolution, pages, last] of [
  [1, 3, []],
  [1, 3, ["version"]],
  [0.5, 1, ["version"]],
]) {
  test(`unloading a Pixi bundle frees every page at ${resolution}x ${last}`, async () => {
    const art = Object.fromEntries(["a", "b", "c"].map((name, seed) => [`assets/level/${name}.png`, png(40, 40, [0, 0, 0, 0], seed)]));
    const commands = ['atlas\nformat = "pixi"\nmax-size = 64\nscales = [1, 0.5]', "pixi-manifest", ...last];
    const result = await inRelease("pixi", art, commands, unloadInPixi, resolution);
    assert.deepEqual(result, { loaded: pages, kept: 0, known: [], back: pages });
  });
}
