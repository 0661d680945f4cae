// Each engine draws ASTC and BC7 as it draws the loose images, and takes the fallback on a device that has neither.
/* global Phaser, PIXI */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { crc32 } from "node:zlib";
import { pageWith, painted, runtime } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open, visit } from "./harness.mjs";

const [SIDE, MIN_PSNR] = [48, 33];
/** A lopsided shape with a soft edge and a translucent half. It shows a wrong row order and a wrong alpha. */
const drop = (seed) => (x, y) => {
  const alpha = Math.max(0, Math.min(1, (y / 2.6 + 2 - Math.abs(x - 20 - seed)) / 2, (43 - seed - y) / 2));
  return [250 - 4 * y, 30 + 4 * x, 60 * seed, alpha * (x > 24 ? 130 : 255)];
};
const noise = (x, y) => [...[1, 2, 3].map((channel) => crc32(`${x * x + y},${y * y * y},${channel}`) & 255), 255];
// The atlas `ui` has only GPU textures, and `mixed` has an ordinary page too.
const IMAGES = { "ui/a": drop(0), "ui/b": drop(1), "ui/c": drop(2), sky: drop(3), "mixed/d": drop(4), "mixed/e": drop(2), "mixed/noise": noise };

const module = (file) => fs.readFileSync(path.join(ROOT, "node_modules", file));
const SCRIPTS = {
  phaser: { "engine.js": module("phaser/dist/phaser.min.js"), ...runtime("phaser.js") },
  phaser3: { "engine.js": module("phaser3/dist/phaser.min.js"), ...runtime("phaser.js") },
  pixi: { "engine.js": module("pixi.js/dist/pixi.min.js"), ...runtime("pixi.js") },
};

/** The config does not name the version of Phaser, so Aigrette has to find it in the script. */
function published(engine, atlasOptions = "", sharedOptions = "") {
  const [format, manifest] = engine === "pixi" ? ["pixi", "pixi-manifest"] : ["phaser", "phaser-pack"];
  const atlas = `atlas\nformat = "${format}"\nencoding = "gpu"\nmax-size = 100\n${atlasOptions}\n${sharedOptions}`;
  const project = folderWith({
    ...Object.fromEntries(Object.entries(IMAGES).map(([key, pixel]) => [`assets/${key}.png`, painted(SIDE, SIDE, pixel)])),
    ...SCRIPTS[engine],
    "index.html": pageWith(Object.keys(SCRIPTS[engine]), ""),
    "aigrette.toml": chain("scan", atlas, `optimize\nencoding = "gpu"\n${sharedOptions}`, manifest, 'version\nexclude = ["*.js"]'),
  });
  aigrette("publish", project, "--strict", "--report", path.join(project, "report.html"));
  return project;
}

// Each scene has the published images in its first row, and the loose images in its second.
async function inPhaser({ side, loose, hasRuntime, scale, type }) {
  if (hasRuntime) Aigrette.installPhaser(Phaser, { scale });
  const keys = Object.keys(loose);
  const scene = await new Promise((resolve) => {
    function preload() {
      this.load.pack("pack", "assets/pack.json");
      for (const key of keys) this.load.image(`loose ${key}`, loose[key]);
    }
    const size = { width: side * keys.length, height: side * 2 };
    new Phaser.Game({ ...size, type: Phaser[type], banner: false, backgroundColor: 0x406080, scene: { preload, create() { resolve(this); } } });
  });
  keys.forEach((key, index) => {
    scene.add.image(index * side, 0, ...key.split("/")).setOrigin(0);
    scene.add.image(index * side, side, `loose ${key}`).setOrigin(0);
  });
  await new Promise((resolve) => scene.game.events.once("postrender", resolve));
  scene.game.loop.sleep();
}

async function inPixi({ side, loose, hasRuntime, alpha }) {
  if (hasRuntime) Aigrette.installPixi(PIXI);
  // A game with a bundler has `import "pixi.js/ktx"` instead.
  PIXI.extensions.add(PIXI.loadKTX, PIXI.resolveCompressedTextureUrl, PIXI.detectCompressed);
  await PIXI.Assets.init({ manifest: "assets/manifest.json" });
  await PIXI.Assets.loadBundle(Object.keys(PIXI.Assets.resolver._bundles));
  const [app, keys] = [new PIXI.Application(), Object.keys(loose)];
  await app.init({ width: side * keys.length, height: side * 2, background: 0x406080, autoStart: false, preserveDrawingBuffer: true });
  document.body.append(app.canvas);
  for (const [index, key] of keys.entries()) {
    app.stage.addChild(PIXI.Sprite.from(key.split("/").pop())).position.set(index * side, 0);
    app.stage.addChild(new PIXI.Sprite(await PIXI.Assets.load(loose[key]))).position.set(index * side, side);
  }
  app.stage.alpha = alpha;
  app.render();
}

/** Makes WebGL deny that it has the extensions whose names contain one of these words. */
function hideExtensions(words) {
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const { getExtension } = prototype;
    prototype.getExtension = function (name) {
      return words.some((word) => name.includes(word)) ? null : getExtension.call(this, name);
    };
  }
}

/** The least PSNR of any image, and the formats in which `ui`, `sky` and `mixed` were loaded. */
async function played(project, engine, name, { hidden = [], hasRuntime = true, scale = 1, type = "WEBGL", alpha = 1 } = {}) {
  const { page, faults, requests } = await open(path.join(project, "dist/publish"), (page) => page.addInitScript(hideExtensions, hidden));
  const asUrl = ([key, pixel]) => [key, `data:image/png;base64,${painted(SIDE, SIDE, pixel).toString("base64")}`];
  const [loose, width] = [Object.fromEntries(Object.entries(IMAGES).map(asUrl)), SIDE * Object.keys(IMAGES).length];
  await page.evaluate(engine === "pixi" ? inPixi : inPhaser, { side: SIDE, loose, hasRuntime, scale, type, alpha });
  const picture = await page.screenshot({ clip: { x: 0, y: 0, width, height: SIDE * 2 } });
  keep(`gpu-${engine}-${name}`, picture);
  const samples = Buffer.from(await page.evaluate(async (png) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return new Uint8Array(context.getImageData(0, 0, bitmap.width, bitmap.height).data).toBase64();
  }, picture.toString("base64")), "base64");
  await page.close();
  const psnrs = Object.values(IMAGES).map((pixel, index) => {
    let [error, visible] = [0, 0];
    for (let at = 0; at < SIDE * SIDE; at++) {
      const [x, y] = [at % SIDE, Math.floor(at / SIDE)];
      const shown = (y * width + index * SIDE + x) * 4;
      for (const channel of [0, 1, 2]) error += (samples[shown + channel] - samples[shown + SIDE * width * 4 + channel]) ** 2;
      visible += pixel(x, y)[3] >= 1 ? 3 : 0;
    }
    return 10 * Math.log10((255 ** 2 * visible) / error);
  });
  assert.deepEqual(faults, []);
  assert.ok(requests.every((url) => url.startsWith("http://127.0.0.1")), "no transcoder comes from a CDN");
  const formatsOf = (stem) => requests.flatMap((url) => new RegExp(`/${stem}[-.].*?(astc|bc7|png|webp)(\\.ktx)?$`).exec(url)?.[1] ?? []);
  return { psnr: Math.min(...psnrs), formats: ["ui", "sky", "mixed"].map((stem) => [...new Set(formatsOf(stem))].sort().join("+")).join(" ") };
}

for (const engine of ["phaser", "phaser3", "pixi"]) {
  test(`${engine} draws each GPU format, and the fallback on a device that has neither`, async () => {
    const project = published(engine);
    const cases = [
      ["bc7", {}, "bc7 bc7 bc7+png", MIN_PSNR],
      ["astc", { hidden: ["bptc"] }, "astc astc astc+png", MIN_PSNR],
      ["fallback", { hidden: ["bptc", "astc"] }, "png png png", 60],
      ["no-runtime", { hasRuntime: false }, engine === "pixi" ? "bc7 bc7 bc7+png" : "bc7 bc7 png", MIN_PSNR],
      ...(engine === "phaser3" ? [["canvas", { type: "CANVAS" }, "png png png", 60]] : []),
    ];
    for (const [name, device, formats, least] of cases) {
      const result = await played(project, engine, name, device);
      assert.equal(result.formats, formats, name);
      assert.ok(result.psnr >= least, `${result.psnr} dB as ${name}`);
    }
  });
}

test("Pixi fades premultiplied GPU textures as it fades images", async () => {
  const project = published("pixi", "", 'gpu-engine = "pixi-premultiplied"');
  const { psnr, formats } = await played(project, "pixi", "faded", { alpha: 0.5 });
  assert.ok(psnr >= MIN_PSNR && formats === "bc7 bc7 bc7+png", `${psnr} dB as ${formats}`);
});

test("Phaser's runtime chooses a scale among GPU textures, and the report shows their pages", async () => {
  const project = published("phaser", 'scales = [1, 2]\nresample = "nearest"\nrules = [{ match = "**", max-size = 256 }]');
  const { psnr, formats } = await played(project, "phaser", "scaled", { scale: 2 });
  assert.ok(psnr >= MIN_PSNR && formats.startsWith("bc7 bc7 "), `${psnr} dB as ${formats}`);

  const { page, faults } = await visit(pathToFileURL(path.join(project, "report.html")).href);
  const card = page.locator("figure", { hasText: /ui\.\w+\.astc\.ktx/ });
  assert.match(await card.textContent(), /on the GPU.*Worst sprite: [abc], \d\d\.\d dB/);
  assert.ok(await card.locator(".picture img").evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
  assert.match(await page.locator(".tiles").textContent(), /with GPU textures/);
  keep("report-gpu", await page.screenshot({ fullPage: true }));
  assert.deepEqual(faults, []);
});
