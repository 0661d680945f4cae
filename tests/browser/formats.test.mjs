// Each engine takes the smallest format that the browser has, and the fallback when the browser hides that format.
/* global Phaser, PIXI, RES */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { crc32 } from "node:zlib";
import { pageWith, painted, runtime } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, hide, keep, open, visit } from "./harness.mjs";
import { chirp, wav } from "./sounds.mjs";

const SIDE = 48;
const noise = (x, y) => crc32(`${x * x + y},${y * y * y}`) % 11;
/** A painted disc. Its red and blue stripes are lost where colour has half the resolution, as in a lossy WebP. */
const disc = (seed) => (x, y) => {
  const alpha = Math.max(0, Math.min(255, (23 - Math.hypot(x - 23.5, y - 23.5)) * 90));
  return [(x % 8 < 3 ? 180 : 60) + noise(x, y + seed), 20 + 3 * y + seed * 9 + noise(y, x), (x % 8 < 3 ? 40 : 190) + noise(x + seed, x + y), alpha];
};
const IMAGES = { "ui/a": disc(1), "ui/b": disc(2), "ui/c": disc(3), sky: disc(4) };

const module = (file) => fs.readFileSync(path.join(ROOT, "node_modules", file));
const SCRIPTS = {
  phaser: { "engine.js": module("phaser/dist/phaser.min.js"), ...runtime("phaser.js") },
  phaser3: { "engine.js": module("phaser3/dist/phaser.min.js"), ...runtime("phaser.js") },
  pixi: { "engine.js": module("pixi.js/dist/pixi.min.js"), "sound.js": module("@pixi/sound/dist/pixi-sound.js") },
  none: runtime("pct.js", "assets.js"),
};

function published(engine, audio = "") {
  const name = engine.replace("3", "");
  const [format, manifest] = { phaser: ["phaser", ["phaser-pack"]], pixi: ["pixi", ["pixi-manifest"]], none: ["pct", []] }[name];
  const rules = 'rules = [{ match = "**/tone.wav", encoding = "flac" }]';
  const commands = ["scan", `atlas\nformat = "${format}"\nencoding = "auto"`, 'optimize\nencoding = "auto"', `audio\n${rules}\n${audio}`, 'font\neffort = "fast"'];
  const project = folderWith({
    ...Object.fromEntries(Object.entries(IMAGES).map(([key, pixel]) => [`assets/${key}.png`, painted(SIDE, SIDE, pixel)])),
    "assets/sfx/hit.wav": wav(44100, 22050, 440),
    "assets/sfx/jump.wav": wav(22050, 4410, 300, 500),
    "assets/tone.wav": wav(44100, 11025, 200),
    "assets/music.ogg": chirp("ogg"),
    ...(name === "none" ? {} : { "assets/Title.ttf": module("source-sans/TTF/SourceSans3-Black.ttf") }),
    ...SCRIPTS[engine],
    "index.html": pageWith(Object.keys(SCRIPTS[engine]), ""),
    "aigrette.toml": `engine = "${name}"\n${chain(...commands, ...manifest, 'version\nexclude = ["*.js"]')}`,
  });
  aigrette("publish", project, "--strict", "--report", path.join(project, "report.html"));
  return project;
}

// Each loader draws the images in a row on black, plays the sounds, and gives their lengths in seconds.
async function inPhaser({ side, keys }) {
  Aigrette.installPhaser(Phaser);
  const scene = await new Promise((resolve) => {
    const preload = function () { this.load.pack("pack", "assets/pack.json"); };
    new Phaser.Game({ width: side * keys.length, height: side, banner: false, scene: { preload, create() { resolve(this); } } });
  });
  keys.forEach((key, index) => scene.add.image(index * side, 0, ...key.split("/")).setOrigin(0));
  await new Promise((resolve) => scene.game.events.once("postrender", resolve));
  if (scene.cache.json.exists("effects")) {
    const sprite = scene.sound.addAudioSprite("effects");
    return ["sfx/hit", "sfx/jump"].map((key) => sprite.play(key) && sprite.duration);
  }
  return ["sfx/hit", "tone", "music"].map((key) => scene.sound.add(key)).map((sound) => sound.play() && sound.duration);
}

async function inPixi({ side, keys }) {
  await PIXI.Assets.init({ manifest: "assets/manifest.json" });
  const assets = Object.assign({}, ...Object.values(await PIXI.Assets.loadBundle(Object.keys(PIXI.Assets.resolver._bundles))));
  const app = new PIXI.Application();
  await app.init({ width: side * keys.length, height: side, autoStart: false, preserveDrawingBuffer: true });
  document.body.append(app.canvas);
  keys.forEach((key, index) => (app.stage.addChild(PIXI.Sprite.from(key.split("/").pop())).x = index * side));
  app.render();
  if (assets.effects) return ["sfx/hit", "sfx/jump"].map((key) => PIXI.sound.play("effects", key) && assets.effects.sprites[key].duration);
  return ["sfx/hit", "tone", "music"].map((key) => PIXI.sound.play(key) && assets[key].duration);
}

async function inRuntime({ side, keys }) {
  await Aigrette.loadConfig("assets/assets.res.json");
  const canvas = document.body.appendChild(Object.assign(document.createElement("canvas"), { width: side * keys.length, height: side }));
  canvas.style.background = "black";
  for (const [index, key] of keys.entries()) canvas.getContext("2d").drawImage(await Aigrette.loadAsset(key), index * side, 0);
  return Promise.all(["sfx/hit", "tone", "music"].map(async (key) => (await Aigrette.loadAsset(key)).duration));
}

async function played(project, engine, hidden) {
  const { page, faults, requests } = await open(path.join(project, "dist/publish"), (page) => page.addInitScript(hide, hidden));
  const scene = { side: SIDE, keys: Object.keys(IMAGES) };
  const seconds = await page.evaluate({ pixi: inPixi, none: inRuntime }[engine] ?? inPhaser, scene);
  const picture = await page.screenshot({ clip: { x: 0, y: 0, width: SIDE * scene.keys.length, height: SIDE } });
  const { samples, fonts } = await page.evaluate(async (png) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return { samples: [...context.getImageData(0, 0, bitmap.width, bitmap.height).data], fonts: [...document.fonts].map(({ family, status }) => `${family} ${status}`) };
  }, picture.toString("base64"));
  const psnrs = Object.values(IMAGES).map((pixel, index) => {
    let [error, visible] = [0, 0];
    for (let at = 0; at < SIDE * SIDE; at++) {
      const [x, y] = [at % SIDE, Math.floor(at / SIDE)];
      const [alpha, shown] = [Math.trunc(pixel(x, y)[3]), (y * SIDE * scene.keys.length + index * SIDE + x) * 4];
      for (const channel of [0, 1, 2]) error += ((pixel(x, y)[channel] * alpha) / 255 - samples[shown + channel]) ** 2;
      visible += alpha > 0 ? 4 : 0;
    }
    return 10 * Math.log10((255 ** 2 * visible) / error);
  });
  assert.deepEqual(faults, []);
  const formats = [...new Set(requests.map((url) => path.extname(url).slice(1)))].filter((type) => !["", "js", "json", "pct"].includes(type));
  return { picture, fonts, psnr: Math.min(...psnrs), seconds: seconds.map((each) => each.toFixed(2)), formats: formats.sort().join(" ") };
}

for (const engine of ["phaser", "phaser3", "pixi", "none"]) {
  test(`with the engine ${engine}, a browser gets the newest format that it has`, async () => {
    const [project, font] = [published(engine), engine === "none" ? "" : " woff2"];
    // @pixi/sound does not ask for FLAC, so Ogg stands for it there.
    const old = ["avif", "webp", "opus", "flac"];
    const flac = engine === "pixi" ? "flac " : "";
    for (const [hidden, formats, least] of [[[], "avif flac opus", 33], [["avif"], "flac opus webp", 33], [old, `${flac}ogg png wav`, 50]]) {
      const result = await played(project, engine, hidden);
      keep(`formats-${engine}-${hidden.length}`, result.picture);
      assert.deepEqual([result.formats, result.seconds], [formats + font, ["0.50", "0.25", "0.70"]]);
      assert.deepEqual(result.fonts, font ? ["Title loaded"] : []);
      assert.ok(result.psnr >= least, `${result.psnr} dB without ${hidden}`);
    }
  });
}

for (const engine of ["phaser", "pixi"]) {
  test(`${engine} plays each sound of an audio sprite`, async () => {
    const project = published(engine, 'sprites = { effects = ["assets/sfx/*"] }');
    for (const [hidden, wanted] of [[[], "opus"], [["opus"], "wav"]]) {
      const { seconds, formats } = await played(project, engine, hidden);
      assert.deepEqual([seconds, formats.match(/opus|wav/g)], [["0.50", "0.20"], [wanted]]);
    }
  });
}

test("the report shows the download, and the worst sprite of a lossy page beside its source", async () => {
  const { page, faults } = await visit(pathToFileURL(path.join(published("none"), "report.html")).href);
  assert.deepEqual(await page.locator("#download td:first-child").allTextContents(), ["images", "audio", "data", "scripts", "all"]);
  assert.match(await page.locator(".worst > p").first().textContent(), /^Worst sprite: [abc], 3\d\.\d dB$/);
  const difference = await page.locator(".worst").first().evaluate(async (box) => {
    await box.closest("figure").querySelector("img").decode();
    const [source, made] = [box.querySelector("img"), box.querySelector("canvas")].map((picture) => {
      const context = new OffscreenCanvas(40, 40).getContext("2d");
      context.drawImage(picture, 0, 0);
      return context.getImageData(10, 10, 20, 20).data;
    });
    return source.reduce((sum, sample, at) => sum + Math.abs(sample - made[at]), 0) / source.length;
  });
  keep("report-lossy", await page.screenshot({ fullPage: true }));
  assert.ok(difference > 0 && difference < 8, String(difference));
  assert.deepEqual(faults, []);
});

// Egret is in no package registry, so this stands in for the part of its loader that our script changes.
const EGRET = `var RES = { processor: { isSupport: () => ({ onLoadStart: async (host, resource) => resource.url }) } };
  RES.registerVersionController = () => {};
  var egret = { Capabilities: { runtimeType: "web" } };`;

test("Egret's loader gets the newest format that the browser has, and the fallback in a mini-game", async () => {
  const images = Object.keys(IMAGES).map((key) => ({ name: key.replace("/", "."), type: "image", url: `${key}.png` }));
  const project = folderWith({
    ...Object.fromEntries(Object.entries(IMAGES).map(([key, pixel]) => [`resource/${key}.png`, painted(SIDE, SIDE, pixel)])),
    "resource/hit.wav": wav(44100, 22050, 440),
    "resource/default.res.json": JSON.stringify({ groups: [], resources: [...images, { name: "hit", type: "sound", url: "hit.wav" }] }),
    "libs/loader.js": EGRET,
    "index.html": pageWith(["libs/loader.js"], ""),
    "aigrette.toml": chain('atlas\nformat = "egret"\nencoding = "auto"', 'optimize\nencoding = "avif"', "audio"),
  });
  aigrette("publish", project, "--strict");
  const urls = async (hidden, platform = "web") => {
    const { page } = await open(path.join(project, "dist/publish"), (page) => page.addInitScript(hide, hidden));
    return page.evaluate(async (platform) => {
      window.egret.Capabilities.runtimeType = platform;
      const { resources } = await (await fetch("resource/default.res.json")).json();
      return (await Promise.all(resources.map((one) => RES.processor.isSupport(one).onLoadStart(null, one)))).join(" ");
    }, platform);
  };
  assert.equal(await urls([]), "ui.avif.json sky.avif hit.opus");
  assert.equal(await urls(["avif", "opus"]), "ui.webp.json sky.png hit.wav");
  assert.equal(await urls([], "wxgame"), "ui.json sky.png hit.wav");
});
