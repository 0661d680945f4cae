// One scene for Phaser and Pixi, drawn from loose images with its settings in code, or from atlases that carry them.
/* global Phaser, PIXI */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pageWith, painted, pattern, runtime } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, open } from "./harness.mjs";

export const SIZE = { width: 720, height: 400 };
const WALK = Array.from({ length: 12 }, (_, index) => `hero/walk_${index + 1}`);
const BOXES = Array.from({ length: 12 }, (_, index) => `ui/box${"abcdefghijkl"[index]}`);

/** No side is a power of two, since Phaser lets such a loose image repeat where it is filtered. */
const ART = [
  ...WALK.map((name, i) => [name, 40, 48, [3 + (i % 4), 5, 7, 2 + (i % 3)], i]),
  ...BOXES.map((name, i) => [name, 18 + 4 * i, 58 - 4 * i, [i % 3, i % 2, i % 5, i % 4], i]),
  ["ui/panel", 30, 30, [2, 2, 2, 2], 5],
  ["ui/patch", 26, 22, [1, 0, 0, 3], 6],
  ["ui/tile", 20, 24, [3, 2, 5, 0], 7],
  ["sky", 26, 26, [4, 4, 4, 4], 8],
];
const BORDERS = { "ui/panel": [8, 9, 12, 10], "ui/patch": [5, 6, 7, 8] };
const PIVOT = [0.25, 1];

/** What is drawn where. Everything of `hero` turns around its pivot. */
export const SCENE = {
  size: SIZE,
  pivot: PIVOT,
  borders: BORDERS,
  walk: WALK,
  sprites: [...WALK, ...BOXES, "sky"].map((name, index) => ({
    name,
    x: 16 + (index % 12) * 58,
    y: index < 12 ? 56 : 4 + 60 * Math.floor(index / 12),
  })),
  // A rasteriser moves corners to sixteenths of a pixel, and trimmed frames have other corners. These need no moving.
  scaled: [WALK[0], WALK[5], BOXES[1], BOXES[4], BOXES[7], BOXES[11]].map((name, index) => ({
    name,
    x: 40.3125 + index * 105,
    y: index < 2 ? 375.625 : 290.1875,
    scale: [1.75, 1.875, 1.5, 0.625, 2.25, 1.25][index],
    rotation: index % 2 ? Math.atan2(3, 4) : 0,
  })),
  slices: Object.keys(BORDERS).map((name, index) => ({ name, x: 70 + index * 130, y: 210, width: 120, height: 60 })),
  tiles: { name: "ui/tile", x: 340, y: 130, width: 110, height: 70 },
};

/** The art as files. With `marks` one image is a nine-patch, and `zoom` draws all larger. */
function art({ marks, zoom = 1 }) {
  const files = ART.map(([name, width, height, margins, seed]) => {
    const pixel = pattern(width, height, margins, seed);
    if (!marks || name !== "ui/patch") return [`assets/${name}.png`, painted(width, height, pixel, zoom)];
    const [left, top, right, bottom] = BORDERS[name];
    const marked = (column, row) => {
      const [x, y] = [column, row].map((at) => Math.floor((at - 1) / zoom));
      const isMark = (row === 0 && x >= left && x < width - right) || (column === 0 && y >= top && y < height - bottom);
      return isMark ? [0, 0, 0, 255] : pixel(x, y);
    };
    return [`assets/${name}.9.png`, painted(width * zoom + 2, height * zoom + 2, marked)];
  });
  return Object.fromEntries(files);
}

const rules = (engine, zoom) => `
  [[publish.commands.rules]]
  match = "hero"
  pivot = [${PIVOT}]
  ${engine === "phaser" ? "frame-rate = 10" : ""}
  [[publish.commands.rules]]
  match = "assets/ui/panel.png"
  nine-slice = [${BORDERS["ui/panel"].map((side) => side * zoom)}]
  [[publish.commands.rules]]
  match = "**/tile.png"
  tiled = true`;

export const ENGINES = {
  phaser: { script: "phaser/dist/phaser.min.js", command: "phaser-pack", draw: drawInPhaser },
  pixi: { script: "pixi.js/dist/pixi.min.js", command: "pixi-manifest", draw: drawInPixi },
};

/** The engine, our script for it, and a page that loads both. */
export const pageFor = (engine, script = ENGINES[engine].script) => ({
  "engine.js": fs.readFileSync(path.join(ROOT, "node_modules", script)),
  ...runtime(`${engine}.js`),
  "index.html": pageWith(["engine.js", `${engine}.js`], ""),
});

/** Publishes the art beside a page that is not ours. Without the options of an `atlas` it stays loose. */
export function published(engine, atlas, { zoom = 1, after = [] } = {}) {
  const merge = atlas === undefined ? [] : [`atlas\nby = "folder"\n${atlas}${rules(engine, zoom)}`];
  const commands = chain("scan", ...merge, ...after, ENGINES[engine].command, "version\nhash-manifests = true");
  const page = Object.entries(pageFor(engine)).map(([name, contents]) => [`public/${name}`, contents]);
  const config = `input = ["assets/**"]\nroot = "public"\npublish.out = "public/packed"\n${commands}`;
  const project = folderWith({
    ...art({ marks: atlas !== undefined, zoom }),
    ...Object.fromEntries(page),
    "aigrette.toml": config,
  });
  aigrette("publish", project, "--strict");
  const folder = path.join(project, "public/packed/assets");
  const files = fs.readdirSync(folder);
  const url = `packed/assets/${files.find((name) => /^(pack|manifest)\./.test(name))}`;
  const text = (pattern) =>
    files.filter((name) => pattern.test(name)).map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  return { engine, project, url, files, text, isLoose: atlas === undefined };
}

/** Draws the scene, and gives the picture, the facts that the engine tells, and the names of the files that it fetched. */
export async function drawn({ engine, project, url, isLoose }, options = {}) {
  const warnings = [];
  const listen = async (page) =>
    page.on("console", (message) => message.type() === "warning" && warnings.push(message.text()));
  const { page, faults, requests } = await open(path.join(project, "public"), listen);
  const result = await page.evaluate(ENGINES[engine].draw, { ...SCENE, url, isLoose, ...options });
  const pixels = await page.evaluate(async (png) => {
    const picture = await createImageBitmap(await (await fetch(png)).blob());
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    return new Uint8Array(context.getImageData(0, 0, picture.width, picture.height).data).toBase64();
  }, result.picture);
  assert.deepEqual([...faults, ...warnings.filter((text) => !/GL Driver|AudioContext|swiftshader/i.test(text))], []);
  await page.close();
  const fetched = requests
    .filter((each) => each.includes("/packed/"))
    .map((each) => path.basename(each).replace(/\.[0-9a-f]{8}/, ""));
  return {
    ...result,
    png: Buffer.from(result.picture.split(",")[1], "base64"),
    pixels: Buffer.from(pixels, "base64"),
    fetched,
  };
}

/** The most by which a sample differs, in the rows that are drawn 1:1 and in those that are scaled. */
export function differences(one, other) {
  const most = [0, 0];
  one.pixels.forEach((sample, at) => {
    const part = Number(at / 4 / SIZE.width >= 205);
    most[part] = Math.max(most[part], Math.abs(sample - other.pixels[at]));
  });
  return most;
}

/** Runs in the page. */
function drawInPhaser({ size, url, isLoose, renderer = "WEBGL", runtime, sharp, ...scene }) {
  if (runtime) Aigrette.installPhaser(Phaser, runtime);
  const at = (name) => (isLoose || !name.includes("/") ? [name, undefined] : name.split("/"));
  return new Promise((resolve) => {
    function create() {
      const sprites = [...scene.sprites, ...(sharp ? [] : scene.scaled)].map(
        ({ name, x, y, scale = 1, rotation = 0 }) => {
          const sprite = this.add
            .image(x, y, ...at(name))
            .setScale(scale)
            .setRotation(rotation);
          return name.startsWith("hero") ? (isLoose ? sprite.setOrigin(...scene.pivot) : sprite) : sprite.setOrigin(0);
        },
      );
      for (const { name, x, y, width, height } of renderer === "WEBGL" ? scene.slices : []) {
        const [left, top, right, bottom] = scene.borders[name];
        this.add
          .nineslice(x, y, ...at(name), width, height, ...(isLoose ? [left, right, top, bottom] : []))
          .setOrigin(0);
      }
      const { name, x, y, width, height } = scene.tiles;
      this.add
        .tileSprite(x, y, width, height, ...at(name))
        .setOrigin(0)
        .setTilePosition(7, 3);

      if (isLoose)
        this.anims.create({ key: "hero/walk", frames: scene.walk.map((key) => ({ key })), frameRate: 10, repeat: -1 });
      const { frames, frameRate, repeat } = this.anims.get("hero/walk");
      for (const step of [1, 9]) {
        const walker = this.add.sprite(490 + step * 8, 190, "sky").play("hero/walk");
        walker.anims.pause(frames[step]);
        if (isLoose) walker.setOrigin(...scene.pivot);
      }
      const facts = {
        sizes: sprites.slice(0, scene.sprites.length).map((each) => `${each.width}×${each.height}`),
        steps: frames.length,
        frameRate,
        repeat,
      };
      this.game.renderer.snapshot((image) => resolve({ facts, picture: image.src }));
    }
    function preload() {
      this.load.pack("assets", url);
    }
    const config = {
      ...size,
      type: Phaser[renderer],
      backgroundColor: "#345",
      banner: false,
      antialias: !sharp,
      antialiasGL: false,
    };
    new Phaser.Game({ ...config, scene: { preload, create } });
  });
}

/** Runs in the page. */
async function drawInPixi({ size, url, isLoose, prefer, sharp, ...scene }) {
  const { AnimatedSprite, Application, Assets, NineSliceSprite, Sprite, TextureStyle, TilingSprite } = PIXI;
  if (sharp) TextureStyle.defaultOptions.scaleMode = "nearest";
  // Playwright does not see what workers fetch in time.
  Assets.setPreferences({ preferWorkers: false });
  const app = new Application();
  await app.init({ ...size, background: "#345", preference: "webgl", preserveDrawingBuffer: true });
  await Assets.init({ manifest: url, texturePreference: prefer });
  await Assets.loadBundle(["hero", "ui", "default"]);
  const at = (name) => Assets.get(isLoose ? name : name.replace(/.*\//, ""));
  const anchor = (name) =>
    isLoose && name.startsWith("hero") ? { anchor: { x: scene.pivot[0], y: scene.pivot[1] } } : {};

  const sprites = [...scene.sprites, ...(sharp ? [] : scene.scaled)].map(({ name, ...place }) =>
    app.stage.addChild(new Sprite({ texture: at(name), ...place, ...anchor(name) })),
  );
  for (const { name, ...place } of scene.slices) {
    const [leftWidth, topHeight, rightWidth, bottomHeight] = isLoose ? scene.borders[name] : [];
    app.stage.addChild(
      new NineSliceSprite({ texture: at(name), ...place, leftWidth, topHeight, rightWidth, bottomHeight }),
    );
  }
  const { name, ...place } = scene.tiles;
  app.stage.addChild(new TilingSprite({ texture: at(name), ...place, tilePosition: { x: -7, y: -3 } }));
  const textures = isLoose ? scene.walk.map(at) : Aigrette.wholeSheet(Assets.get("hero")).animations.walk;
  for (const step of [1, 9]) {
    app.stage
      .addChild(new AnimatedSprite({ textures, x: 490 + step * 8, y: 190, ...anchor("hero") }))
      .gotoAndStop(step);
  }
  app.render();
  const sizes = sprites.slice(0, scene.sprites.length).map((each) => `${each.width}×${each.height}`);
  return { facts: { sizes, steps: textures.length }, picture: app.canvas.toDataURL() };
}
