// Polygons and dice on a canvas, in Phaser and in Pixi, against the same scene from loose images.
/* global Phaser, PIXI */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith, painted, runtime } from "./art.mjs";
import { aigrette, chain, folderWith, keep, open, shows, visit, watch } from "./harness.mjs";
import { ENGINES, pageFor } from "./stage.mjs";

const SIZE = { width: 760, height: 330 };
const CLEAR = [0, 0, 0, 0];
/** Translucent in parts, where a triangle drawn twice would show as a gap does. */
const paint = (x, y, seed) => [60 + seed * 19 + x * 2, 250 - y * 3, (x ^ y) & 4 ? 230 : 60, (x + y) % 23 < 9 ? 150 : 255];
const SHAPES = [
  (x, y) => x > 3 && y < 55 && x < y,
  (x, y) => Math.abs(x - 25) * Math.abs(y - 30) < 70 && Math.hypot(x - 25, y - 30) < 22,
  (x, y) => Math.abs(Math.hypot(x - 25, y - 30) - 19) < 4,
  (x, y) => Math.hypot(x - 9, y - 9) < 6 || Math.hypot(x - 40, y - 50) < 7,
  (x, y) => y > 20 && x + 10 > y,
];
const body = (face) => (x, y) => {
  if (Math.abs(x - 25) > 8 + y / 4 || y < 4 || y > 56) return CLEAR;
  return paint(x, y, Math.abs(x - 25) < 5 && y > 12 && y < 21 ? 3 + face * 3 : 0);
};
const PIXELS = [...SHAPES.map((isIn, seed) => (x, y) => (isIn(x, y) ? paint(x, y, seed) : CLEAR)), ...[0, 1, 2].map(body)];
const NAMES = [...PIXELS.keys()].map((index) => (index < SHAPES.length ? `shape${"abcde"[index]}` : `face_${index - 4}`));
const artAt = (zoom) => Object.fromEntries(NAMES.map((name, at) => [`assets/art/${name}.png`, painted(50, 60, PIXELS[at], zoom)]));

// A rasteriser moves corners to sixteenths of a pixel. These need no moving.
const SCENE = [
  ...NAMES.map((name, at) => ({ name, x: 40 + at * 92, y: 40, scale: 1 })),
  ...NAMES.map((name, at) => ({ name, x: 45.3125 + at * 92, y: 140.1875, scale: [1.75, 1.375][at % 2] })),
  ...NAMES.map((name, at) => ({ name, x: 40.5625 + at * 92, y: 260.4375, scale: 0.625, isFlipped: at % 2 === 1 })),
];
/** A page has other dimensions than a loose image, so a filter rounds its coordinates otherwise. A seam is 50 or more. */
const FILTERED = 3;

const pageOf = (engine, code) => ({
  ...pageFor(engine),
  ...runtime("mesh.js"),
  "index.html": pageWith(["engine.js", `${engine}.js`, "mesh.js"], code),
});

const RENDERERS = {
  canvas: {
    format: "phaser",
    page: { ...runtime("assets.js"), "index.html": pageWith(["assets.js"], "") },
    commands: ["scan"],
    async draw({ size, scene }) {
      await Aigrette.loadConfig("packed/assets/assets.res.json");
      const context = Object.assign(document.createElement("canvas"), size).getContext("2d");
      Object.assign(context, { fillStyle: "#345" }).fillRect(0, 0, size.width, size.height);
      for (const { name, x, y, scale, isFlipped } of scene) {
        const picture = await Aigrette.loadAsset(`art/${name}`);
        context.setTransform(isFlipped ? -scale : scale, 0, 0, scale, x, y);
        context.drawImage(picture, -25, -30);
      }
      return context.canvas.toDataURL();
    },
  },
  phaser: {
    format: "phaser",
    page: pageOf("phaser", ""),
    commands: ["scan", "phaser-pack"],
    draw: ({ size, scene, isLoose, isDense }) =>
      new Promise((resolve) => {
        Aigrette.installPhaser(Phaser, { scale: isDense ? 2 : 1 });
        function create() {
          for (const { name, x, y, scale, isFlipped } of scene) {
            const step = Number(name.split("_")[1]);
            const one = isLoose ? this.add.image(x, y, `art/${name}`) : Aigrette.phaserMesh(Phaser, this, x, y, "art", "shapea");
            if (!isLoose && step) one.play("art/face").anims.pause(this.anims.get("art/face").frames[step - 1]);
            else if (!isLoose) one.setFrame(name);
            one.setScale(scale).setFlipX(Boolean(isFlipped));
          }
          this.game.renderer.snapshot((image) => resolve(image.src));
        }
        function preload() {
          this.load.pack("assets", "packed/assets/pack.json");
        }
        const config = { ...size, type: Phaser.WEBGL, backgroundColor: "#345", banner: false, antialiasGL: false };
        new Phaser.Game({ ...config, scene: { preload, create } });
      }),
  },
  pixi: {
    format: "pixi",
    page: pageOf("pixi", ""),
    commands: ["scan", "pixi-manifest"],
    async draw({ size, scene, isLoose, isDense }) {
      const app = new PIXI.Application();
      await app.init({ ...size, background: "#345", preference: "webgl", preserveDrawingBuffer: true });
      await PIXI.Assets.init({ manifest: "packed/assets/manifest.json", texturePreference: { resolution: isDense ? 2 : 1 } });
      await PIXI.Assets.loadBundle("art");
      for (const { name, x, y, scale, isFlipped } of scene) {
        const one = isLoose
          ? new PIXI.Sprite({ texture: PIXI.Assets.get(`art/${name}`), anchor: 0.5 })
          : Aigrette.pixiMesh(PIXI, PIXI.Assets.get("art"), "shapea").setFrame(name);
        Object.assign(app.stage.addChild(one), { x, y, scale: { x: isFlipped ? -scale : scale, y: scale } });
      }
      app.render();
      return app.canvas.toDataURL();
    },
  },
};

/** Without the options of an `atlas` the art stays loose. */
async function drawn(renderer, options, { zoom = 1 } = {}) {
  const { format, page: files, commands, draw } = RENDERERS[renderer];
  const atlas = options ? [`atlas\nby = "folder"\nformat = "${format}"\nanimations = true\npivot = [0.5, 0.5]\n${options}`] : [];
  const config = `input = ["assets/**"]\nroot = "public"\npublish.out = "public/packed"\n`;
  const project = folderWith({
    ...artAt(zoom),
    ...Object.fromEntries(Object.entries(files).map(([name, contents]) => [`public/${name}`, contents])),
    "aigrette.toml": config + chain(commands[0], ...atlas, ...commands.slice(1)),
  });
  const said = aigrette("publish", project, "--strict");
  const { page, faults } = await open(path.join(project, "public"));
  const picture = await page.evaluate(draw, { size: SIZE, scene: SCENE, isLoose: !options, isDense: zoom > 1 });
  const pixels = await page.evaluate(async (png) => {
    const image = await createImageBitmap(await (await fetch(png)).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return new Uint8Array(context.getImageData(0, 0, image.width, image.height).data).toBase64();
  }, picture);
  assert.deepEqual(faults, []);
  await page.close();
  return { said, png: Buffer.from(picture.split(",")[1], "base64"), pixels: Buffer.from(pixels, "base64") };
}

/** The most by which a sample differs, in the rows that are drawn 1:1 and in those that are scaled. */
function differences(one, other) {
  const most = [0, 0];
  one.pixels.forEach((sample, at) => {
    const part = Number(at / 4 / SIZE.width >= 80);
    most[part] = Math.max(most[part], Math.abs(sample - other.pixels[at]));
  });
  return most;
}

const LAYOUTS = {
  polygon: 'layout = "polygon"\nmax-size = 110\nrules = [{ match = "**/shaped.png", trim = "none" }]',
  dice: 'layout = "dice"\ncell-size = 8\nmax-size = 90',
};

for (const renderer of Object.keys(RENDERERS)) {
  test(`${renderer} draws polygons and dice as the loose images, with no seam at any scale`, async (t) => {
    const loose = await drawn(renderer);
    assert.ok(new Set(loose.pixels).size > 200, "the scene is there");
    for (const [layout, options] of Object.entries(LAYOUTS)) {
      const got = await drawn(renderer, options + (renderer === "pixi" && layout === "polygon" ? "\nrotate = true" : ""));
      keep(`meshes-${renderer}-${layout}`, got.png);
      assert.match(got.said, /8 frames on [2-9] pages.*than rectangles/);
      const [exact, scaled] = differences(loose, got);
      t.diagnostic(`${layout} differs by ${exact} at 1×, and by ${scaled} where it is scaled`);
      assert.ok(exact === 0 && scaled <= FILTERED);
    }
  });
}

for (const renderer of Object.keys(ENGINES)) {
  test(`in ${renderer}, dice with no padding have seams, and meshes at the scale 2 keep their size`, async () => {
    const loose = await drawn(renderer);
    const [exact, scaled] = differences(loose, await drawn(renderer, `${LAYOUTS.dice}\npadding = 0`));
    assert.ok(exact === 0 && scaled > 50, `they differ by ${exact} and ${scaled}`);
    const dense = await drawn(renderer, 'layout = "polygon"\nsource-scale = 2\nscales = [2, 1]\nresample = "nearest"', { zoom: 2 });
    assert.ok(differences(loose, dense)[0] <= 1);
  });
}

test("turned dice have no pinholes, a pointer hits what shows, and a mesh has the size of its image", async () => {
  const base = (x, y) => (Math.hypot(x - 100, y - 100) < 96 ? [200 + (x % 50), 255, 200 + ((x * y) % 55), 255] : CLEAR);
  const spotted = (step) => painted(200, 200, (x, y) => (x % step < 9 && y % (step + 7) < 9 && base(x, y)[3] ? [255, 255, step, 255] : base(x, y)));
  const art = folderWith({ "a.png": painted(200, 200, base), "b.png": spotted(37), "c.png": spotted(53) });
  for (const engine of Object.keys(ENGINES)) {
    const folder = folderWith(pageOf(engine, ""));
    aigrette("pack", art, "--out", path.join(folder, "a.json"), "--layout", "dice");
    const { page, faults } = await open(folder);
    const found = await page.evaluate(async (engine) => {
      const places = Array.from({ length: 12 }, (_, at) => [110 + (at % 4) * 220, 110 + Math.floor(at / 4) * 220, 0.05 + at * 0.137]);
      const size = { width: 880, height: 660 };
      let picture, facts;
      if (engine === "pixi") {
        const app = new PIXI.Application();
        await app.init({ ...size, preference: "webgl", preserveDrawingBuffer: true });
        const sheet = await PIXI.Assets.load("a.json");
        const meshes = places.map(([x, y, rotation]) => Object.assign(Aigrette.pixiMesh(PIXI, sheet, "b.png"), { x, y, rotation, pivot: 100 }));
        app.stage.addChild(...meshes);
        app.render();
        [picture, facts] = [app.canvas, [meshes[0].width, meshes[0].height]];
      } else {
        picture = await new Promise((resolve) => {
          function create() {
            const [mesh] = places.map(([x, y, turn]) => Aigrette.phaserMesh(Phaser, this, x, y, "a", "b.png").setRotation(turn));
            const { hitAreaCallback } = mesh.setInteractive({ pixelPerfect: true }).input;
            const points = Array.from({ length: 1600 }, (_, at) => [(at % 40) * 5, Math.floor(at / 40) * 5]);
            const isWrong = ([x, y]) => hitAreaCallback({}, x + 0.5, y + 0.5, mesh) !== Math.hypot(x - 100, y - 100) < 96;
            facts = [mesh.width, mesh.height, ...points.filter(isWrong)];
            this.game.renderer.snapshot(resolve);
          }
          function preload() {
            this.load.atlas("a", "a.png", "a.json");
          }
          new Phaser.Game({ ...size, type: Phaser.WEBGL, banner: false, antialiasGL: false, scene: { preload, create } });
        });
      }
      const context = new OffscreenCanvas(size.width, size.height).getContext("2d");
      context.drawImage(picture, 0, 0);
      const { data } = context.getImageData(0, 0, size.width, size.height);
      let holes = 0;
      for (let at = 0; at < size.width * size.height; at++) {
        const isInside = Math.hypot(((at % size.width) % 220) - 110, (Math.floor(at / size.width) % 220) - 110) < 92;
        holes += Number(isInside && data[at * 4 + 1] < 250);
      }
      return { holes, facts };
    }, engine);
    assert.deepEqual([found, faults], [{ holes: 0, facts: [200, 200] }, []], engine);
    await page.close();
  }
});

const LIVE = {
  phaser: `new Phaser.Game({ type: Phaser.WEBGL, banner: false, width: 200, height: 100, scene: {
      preload() { this.load.pack("assets", "assets/pack.json"); },
      create() { Aigrette.phaserMesh(Phaser, this, 0, 0, "art", "shapea").setOrigin(0); } } });`,
  pixi: `(async () => {
    const app = new PIXI.Application();
    await app.init({ width: 200, height: 100, preference: "webgl" });
    document.body.append(app.canvas);
    await PIXI.Assets.init({ manifest: "assets/manifest.json" });
    app.stage.addChild(Aigrette.pixiMesh(PIXI, await PIXI.Assets.load("art"), "shapea"));
  })()`,
};

for (const [engine, code] of Object.entries(LIVE)) {
  test(`a mesh in ${engine} takes a new outline while the game runs`, async () => {
    const { format, commands } = RENDERERS[engine];
    const wedge = (colour, isIn) => painted(50, 60, (x, y) => (isIn(x, y) ? [...colour, 255] : CLEAR));
    const project = folderWith({
      ...artAt(1),
      ...pageOf(engine, code),
      "assets/art/shapea.png": wedge([255, 0, 0], (x, y) => x < y),
      "aigrette.toml": chain(commands[0], `atlas\nby = "folder"\nformat = "${format}"\nlayout = "polygon"`, commands[1]),
    });
    const { url, rebuilt } = await watch(project, "--profile", "publish");
    const { page, faults } = await visit(url);
    await shows(page, [5, 40, [255, 0, 0]], [40, 5, [0, 0, 0]]);
    await page.evaluate(() => (window.isSame = true));
    fs.writeFileSync(path.join(project, "assets/art/shapea.png"), wedge([0, 255, 0], (x, y) => x > y));
    await rebuilt();
    await shows(page, [5, 40, [0, 0, 0]], [40, 5, [0, 255, 0]]);
    assert.deepEqual([await page.evaluate(() => window.isSame), faults], [true, []]);
  });
}
