// Pixi chooses a scaled bitmap font, lays text out as with the source, and reports progress by bytes.
/* global PIXI */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith, painted, png } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open } from "./harness.mjs";

// Three rings of different colours, whose rectangles touch.
const GLYPHS = [0, 1, 2].map((i) => ({ id: 65 + i, x: 31 * i, y: 0, width: 31, height: 37, xoffset: i, yoffset: 3 - i, xadvance: 33 + i, page: 0 }));
const ring = (x, y) => {
  const alpha = 255 - 60 * Math.max(0, Math.abs(Math.hypot((x % 31) - 15, y - 18) - 12) - 3);
  return [...[0, 1, 2].map((channel) => (channel === Math.floor(x / 31) ? 255 : 40)), Math.max(0, alpha)];
};
const RECORDS = [
  ["info", { face: "Rings", size: 40 }],
  ["common", { lineHeight: 43, base: 39, scaleW: 93, scaleH: 37, pages: 1 }],
  ["page", { id: 0, file: "rings.png" }],
  ...GLYPHS.map((glyph) => ["char", glyph]),
  ["kerning", { first: 65, second: 66, amount: -3 }],
];
const fields = (all, isXml) =>
  Object.entries(all).map(([key, value]) => `${key}=${JSON.stringify(isXml ? String(value) : value)}`).join(" ");
const FONTS = {
  fnt: RECORDS.map(([name, all]) => `${name} ${fields(all, false)}\n`).join(""),
  xml: `<font>${RECORDS.map(([name, all]) => `<${name} ${fields(all, true)}/>`).join("")}</font>`,
};

async function draw(resolution) {
  await PIXI.Assets.init({ manifest: "assets/manifest.json", texturePreference: { resolution } });
  const steps = [];
  await PIXI.Assets.loadBundle("default", (share) => steps.push(share));
  const app = new PIXI.Application();
  await app.init({ width: 220, height: 100, autoStart: false, preserveDrawingBuffer: true });
  const text = app.stage.addChild(new PIXI.BitmapText({ text: "ABCABC\nCBA", style: { fontFamily: "Rings", fontSize: 40 } }));
  app.render();
  const context = new OffscreenCanvas(220, 100).getContext("2d");
  context.drawImage(app.canvas, 0, 0);
  return { steps, size: [text.width, text.height], pixels: [...context.getImageData(0, 0, 220, 100).data], picture: app.canvas.toDataURL() };
}

for (const [extension, font] of Object.entries(FONTS)) {
  test(`Pixi draws each scale of an ${extension} font at one size, and counts its bytes`, async () => {
    const variants = 'variants\nscales = [1, 0.75, 0.5]\nencoding = "webp"';
    const project = folderWith({
      [`assets/rings.${extension}`]: font,
      "assets/rings.png": painted(93, 37, ring),
      "assets/sky.png": png(90, 90, [0, 0, 0, 0], 1),
      "engine.js": fs.readFileSync(path.join(ROOT, "node_modules/pixi.js/dist/pixi.min.js")),
      "index.html": pageWith(["engine.js"], ""),
      "aigrette.toml": chain("scan", variants, "pixi-manifest", 'version\nexclude = ["*.js"]'),
    });
    aigrette("publish", project, "--strict");
    let source;
    for (const scale of [1, 0.75, 0.5]) {
      const { page, faults, requests } = await open(path.join(project, "dist/publish"));
      const { steps, size, pixels, picture } = await page.evaluate(draw, scale);
      keep(`font-${extension}-${scale}`, Buffer.from(picture.split(",")[1], "base64"));
      source ??= { size, pixels };
      assert.deepEqual([faults, size], [[], source.size]);
      const error = pixels.reduce((sum, sample, at) => sum + (sample - source.pixels[at]) ** 2, 0) / pixels.length;
      assert.ok(pixels.includes(40) && 10 * Math.log10(255 ** 2 / error) > 28, `the mean squared error is ${error}`);

      const names = (start) => requests.map((url) => url.split("/").pop()).filter((name) => name.startsWith(start));
      assert.deepEqual(names("rings").map((name) => Number(name.match(/@(.*)x\./)?.[1] ?? 1)), [scale, scale]);
      const bytes = (start) => names(start).reduce((sum, name) => sum + fs.statSync(path.join(project, "dist/publish/assets", name)).size, 0);
      const shares = ["rings", "sky"].map((start) => bytes(start) / (bytes("rings") + bytes("sky")));
      assert.ok(shares.some((share) => Math.abs(share - steps[0]) < 1e-9) && steps[1] === 1, `${steps} for ${shares}`);
    }
  });
}
