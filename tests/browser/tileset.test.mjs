// Phaser draws a map and a sprite sheet at a fractional zoom, from the sources and from the release.
/* global Phaser */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith, painted } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open, shows } from "./harness.mjs";
import { BLUE, GREEN, RED, YELLOW, running } from "./live.mjs";

/** @type {(middle: number[]) => Buffer} 3×3 tiles. The game shows only the middle one, so any red on the screen is a seam. */
const tiles = (middle) => painted(3, 3, (x, y) => [...(x === 1 && y === 1 ? middle : RED), 255], 16);

const TILESET = { name: "ground", image: "../art/tiles.png", imagewidth: 48, imageheight: 48, tilewidth: 16, tileheight: 16 };
const TSX = `<tileset name="ground" tilewidth="16" tileheight="16"><image source="../../art/tiles.png" width="48" height="48"/>
  <tile id="4"><properties><property name="cost" type="int" value="3"/></properties></tile></tileset>`;

/** @type {(tileset: object) => string} */
const mapWith = (tileset) =>
  JSON.stringify({
    ...{ version: "1.10", orientation: "orthogonal", width: 10, height: 10, tilewidth: 16, tileheight: 16 },
    tilesets: [{ firstgid: 1, ...tileset }],
    layers: [{ name: "floor", type: "tilelayer", x: 0, y: 0, width: 10, height: 10, opacity: 1, visible: true, data: Array(100).fill(5) }],
  });

/** Runs in the page. The map is on the left, and sprites fill the right. */
function game() {
  function preload() {
    this.load.pack("assets", "pack.json");
  }
  function create() {
    const map = this.make.tilemap({ key: "map" });
    const layer = map.createLayer("floor", map.addTilesetImage("ground", "tiles"), -16, -16).setSkipCull(true);
    for (let at = 0; at < 100; at++) this.add.sprite(144 + (at % 10) * 16, Math.floor(at / 10) * 16 - 16, "blocks", 4).setOrigin(0);
    this.cameras.main.setOrigin(0).setZoom(1.37).setScroll(0.3, 0.3);
    window.cost = layer.getTileAt(0, 0).properties.cost;
    this.game.renderer.snapshot((image) => (window.picture = image));
  }
  const config = { type: Phaser.WEBGL, width: 380, height: 160, roundPixels: false, antialiasGL: false, banner: false };
  new Phaser.Game({ ...config, scene: { preload, create } });
}

/** @type {(engine: string, more?: object) => string} */
function project(engine, more = {}) {
  const files = [
    { type: "image", key: "tiles", url: "art/tiles.png" },
    { type: "spritesheet", key: "blocks", url: "art/blocks.png", frameConfig: { frameWidth: 16 } },
    { type: "tilemapTiledJSON", key: "map", url: "maps/level.json" },
  ];
  return folderWith({
    "phaser.js": fs.readFileSync(path.join(ROOT, "node_modules", engine, "dist/phaser.min.js")),
    "index.html": pageWith(["phaser.js"], `(${game})()`),
    "pack.json": JSON.stringify({ level: { files } }),
    "art/tiles.png": tiles(GREEN),
    "art/blocks.png": tiles(BLUE),
    "maps/level.json": mapWith(TILESET),
    "aigrette.toml": `input = ["*.{html,js,json}", "art/**", "maps/**"]\n${chain("tileset", "optimize", "version")}`,
    ...more,
  });
}

/** @type {(folder: string, name: string) => Promise<{ seams: number[], cost?: number }>} Counts the reddish pixels of each half. */
async function played(folder, name) {
  const { page, faults } = await open(folder);
  await page.waitForFunction(() => window.picture);
  await shows(page, [10, 10, GREEN], [230, 10, BLUE]);
  keep(name, await page.locator("canvas").screenshot());
  assert.deepEqual(faults, []);
  return page.evaluate(() => {
    const context = new OffscreenCanvas(380, 160).getContext("2d");
    context.drawImage(window.picture, 0, 0);
    const reddish = (x) => context.getImageData(x, 0, 180, 160).data.filter((sample, at) => at % 4 === 0 && sample > 0).length;
    return { seams: [0, 200].map(reddish), cost: window.cost };
  });
}

for (const engine of ["phaser3", "phaser"]) {
  test(`${engine} shows seams before \`tileset\`, and none after`, async () => {
    const folder = project(engine);
    const { seams } = await played(folder, `seams-${engine}-before`);
    // Phaser 4 keeps the samples of a tilemap layer inside each tile, but not those of a sprite.
    assert.ok(Math.min(...seams.slice(engine === "phaser" ? 1 : 0)) > 1000, `only ${seams} pixels of seams`);
    aigrette("publish", folder, "--strict");
    assert.deepEqual((await played(path.join(folder, "dist/publish"), `seams-${engine}-after`)).seams, [0, 0]);
  });

  test(`${engine} loads a map whose external tileset was embedded`, async () => {
    const folder = project(engine, { "maps/level.json": mapWith({ source: "sets/ground.tsx" }), "maps/sets/ground.tsx": TSX });
    aigrette("publish", folder, "--strict");
    assert.deepEqual(await played(path.join(folder, "dist/publish"), `embedded-${engine}`), { seams: [0, 0], cost: 3 });
  });
}

for (const [engine, extruded] of [["phaser3", "2 of 2"], ["phaser", "1 of 2"]]) {
  test(`${engine} draws a map from a sprite sheet after \`tileset\``, async () => {
    const folder = project(engine);
    const pack = JSON.parse(fs.readFileSync(path.join(folder, "pack.json")));
    Object.assign(pack.level.files[0], { type: "spritesheet", frameConfig: { frameWidth: 16 } });
    fs.writeFileSync(path.join(folder, "pack.json"), JSON.stringify(pack));
    assert.match(aigrette("publish", folder), new RegExp(`${extruded} images extruded`));
    assert.deepEqual((await played(path.join(folder, "dist/publish"), `sheet-map-${engine}`)).seams, [0, 0]);
  });
}

test("an extruded tileset is swapped, and the page reloads when the tileset is no longer extruded", async () => {
  const config = `input = ["*.{html,js,json}", "art/**", "maps/**"]\n${chain("tileset\nmax-size = 64", "version")}`;
  const { page, save, reloads, isSamePage } = await running(project("phaser3", { "aigrette.toml": config }), "--profile", "publish");
  await shows(page, [10, 10, GREEN], [230, 10, BLUE]);
  await save("art/tiles.png", tiles(YELLOW));
  await save("art/blocks.png", tiles(GREEN));
  await shows(page, [10, 10, YELLOW], [230, 10, GREEN]);
  await isSamePage();
  await save("art/tiles.png", painted(3, 4, () => [...BLUE, 255], 16));
  await reloads();
  await shows(page, [10, 10, BLUE]);
});
