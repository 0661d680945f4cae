// Phaser lights the frames of an atlas as it lights the loose images with their normal maps.
/* global Phaser */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith, painted } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open } from "./harness.mjs";

const [WIDTH, HEIGHT] = [300, 110];

/** A ball with a transparent margin on its left and top, and the normals of a bump or a dent. */
const offset = (x, y) => [(x - 39.5) / 24, (y - 39.5) / 24];
const ball = painted(64, 64, (x, y) => (Math.hypot(...offset(x, y)) < 1 ? [230, 200, 160, 255] : [0, 0, 0, 0]));
const normals = (sign) =>
  painted(64, 64, (x, y) => {
    const [right, down] = offset(x, y).map((part) => (Math.hypot(...offset(x, y)) < 1 ? part * 0.9 * sign : 0));
    const vector = [right, -down, Math.sqrt(1 - right ** 2 - down ** 2)];
    return [...vector.map((part) => Math.round((part + 1) * 127.5)), 255];
  });

/** Runs in the page. */
function game(width, height) {
  const mode = location.search.slice(1);
  function preload() {
    if (mode === "") return this.load.pack("assets", "assets/pack.json");
    for (const name of ["bump", "dent"])
      this.load.image(name, mode === "flat" ? `loose/${name}.png` : [`loose/${name}.png`, `loose/${name}_n.png`]);
  }
  function create() {
    this.lights.enable().setAmbientColor(0x202020);
    this.lights.addLight(150, -20, 400, 0xffffff, 1.5);
    for (const [index, name] of ["bump", "dent", "bump"].entries()) {
      const sprite = this.add.image(50 + index * 100, 55, ...(mode ? [name] : ["balls", name])).setAngle(index === 2 ? 90 : 0);
      if (sprite.setLighting) sprite.setLighting(true);
      else sprite.setPipeline("Light2D");
    }
    this.game.renderer.snapshot((image) => (window.picture = image));
  }
  new Phaser.Game({ type: Phaser.WEBGL, width, height, banner: false, scene: { preload, create } });
}

async function samples(page) {
  await page.waitForFunction("window.picture");
  return page.evaluate(() => {
    const context = new OffscreenCanvas(window.picture.width, window.picture.height).getContext("2d");
    context.drawImage(window.picture, 0, 0);
    return [...context.getImageData(0, 0, context.canvas.width, context.canvas.height).data];
  });
}

const largestDifference = (one, other) => one.reduce((most, sample, at) => Math.max(most, Math.abs(sample - other[at])), 0);

for (const engine of ["phaser", "phaser3"]) {
  test(`${engine} lights an atlas with normal maps as it lights the loose pairs`, async () => {
    const art = { "bump.png": ball, "bump_n.png": normals(1), "dent.png": ball, "dent_n.png": normals(-1) };
    const inFolder = (folder) => Object.entries(art).map(([name, bytes]) => [`${folder}/${name}`, bytes]);
    const atlas = 'atlas\nformat = "phaser"\nmax-size = 64';
    const project = folderWith({
      ...Object.fromEntries([...inFolder("assets/balls"), ...inFolder("loose")]),
      "phaser.js": fs.readFileSync(path.join(ROOT, "node_modules", engine, "dist/phaser.min.js")),
      "index.html": pageWith(["phaser.js"], `(${game})(${WIDTH}, ${HEIGHT})`),
      "aigrette.toml": chain('scan\nfolder = "assets"', atlas, "phaser-pack"),
    });
    assert.match(aigrette("publish", project), /2 frames on 2 pages.*2 normal maps/);
    const { page, faults } = await open(path.join(project, "dist/publish"));
    const [packed, url] = [await samples(page), page.url()];
    keep(`normal-maps-${engine}`, await page.screenshot({ clip: { x: 0, y: 0, width: WIDTH, height: HEIGHT } }));
    const differenceFrom = async (mode) => (await page.goto(`${url}?${mode}`), largestDifference(packed, await samples(page)));
    const [loose, flat] = [await differenceFrom("loose"), await differenceFrom("flat")];
    assert.ok(loose <= 2 && flat > 50, `it differs by ${loose} from the loose pairs, and by ${flat} from flat images`);
    assert.deepEqual(faults, []);
  });
}
