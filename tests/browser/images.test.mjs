// Every kind of image, as Chromium decodes its file and as it decodes its frame of a published sheet.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, open } from "./harness.mjs";

const PYTHON = process.env.PYTHON ?? path.join(ROOT, "target/venv/bin/python");

/** Publishes the kinds, and gives the messages and for each the most by which a sample differs from Chromium's. */
async function compare(options) {
  const config = `input = ["resource/**"]\n${chain(`atlas\nformat = "egret"\n${options}`)}`;
  const project = folderWith({ "index.html": pageWith([], ""), "aigrette.toml": config });
  fs.mkdirSync(path.join(project, "resource"));
  execFileSync(PYTHON, [path.join(ROOT, "tests/browser/kinds.py"), path.join(project, "resource")]);
  const files = fs.readdirSync(path.join(project, "resource"));
  const resources = files.map((url) => ({ name: `all.${url}`, type: "image", url }));
  fs.writeFileSync(path.join(project, "resource/default.res.json"), JSON.stringify({ groups: [], resources }));
  const said = aigrette("publish", project);

  const published = JSON.parse(fs.readFileSync(path.join(project, "dist/publish/resource/default.res.json")));
  const loose = published.resources.filter(({ type }) => type === "image").map(({ url }) => url);
  assert.deepEqual(loose, ["animated.gif", "animated.png", "animated.webp"]);
  const merged = files.filter((name) => !loose.includes(name));

  const { page, faults } = await open(project);
  const differences = await page.evaluate(async (files) => {
    const load = async (src) => {
      const image = Object.assign(new Image(), { src });
      await image.decode();
      return image;
    };
    // Premultiplied, as a game draws them.
    const pixels = (width, height, draw) => {
      const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      draw(context);
      return context
        .getImageData(0, 0, width, height)
        .data.map((value, at, all) => (at % 4 < 3 ? (value * all[at | 3]) / 255 : value));
    };
    const { file, frames } = await (await fetch("dist/publish/resource/all.json")).json();
    const sheet = await load(`dist/publish/resource/${file}`);
    const differenceOf = async (name) => {
      const [loose, { x, y, w, h, offX, offY, sourceW, sourceH }] = [
        await load(`resource/${name}`),
        frames[`all.${name}`],
      ];
      if (loose.width !== sourceW || loose.height !== sourceH) return [name, 999];
      const wanted = pixels(sourceW, sourceH, (context) => context.drawImage(loose, 0, 0));
      const found = pixels(sourceW, sourceH, (context) => context.drawImage(sheet, x, y, w, h, offX, offY, w, h));
      return [name, Math.max(...wanted.map((value, at) => Math.abs(value - found[at])))];
    };
    return Promise.all(files.map(differenceOf));
  }, merged);
  assert.deepEqual(faults, []);
  assert.ok(differences.length > 80);
  return { said, differences };
}

/** Lossy formats leave decoders some freedom, and so does rounding: of a colour conversion, and of a WebP's alpha. */
const tolerance = (name) => (/lossy/.test(name) ? 4 : /shifted|slight|webp/.test(name) ? 1 : 0);

test("by default, every kind of image has the pixels that Chromium gives it", async () => {
  const { said, differences } = await compare("");
  assert.deepEqual(
    differences.filter(([name, difference]) => difference > tolerance(name)),
    [],
  );
  assert.doesNotMatch(said, /warning/);
});

test("with `stored`, only the images with a gamma or a profile look different", async () => {
  const { differences } = await compare('color = "stored"');
  const different = differences.filter(([, difference]) => difference > 10).map(([name]) => name);
  assert.deepEqual(
    different,
    differences.map(([name]) => name).filter((name) => name.includes("shifted")),
  );
  
  assert.deepEqual(
    differences.filter(([name, by]) => !/shifted|slight/.test(name) && by > tolerance(name)),
    [],
  );
});
