// Text in a converted font has to look as it does in the source.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT, aigrette, chain, folderWith, keep, open } from "./harness.mjs";

const FONTS = {
  "true.ttf": "TTF/SourceSans3-It.ttf",
  "open.otf": "OTF/SourceSans3-Bold.otf",
  "variable.ttf": "VF/SourceSans3VF-Upright.ttf",
};
const hint = (name) => (name.endsWith("otf") ? "opentype" : "truetype");
const face = (name, index) => `@font-face { font-family: f${index}; src: url("fonts/${name}") format('${hint(name)}'); font-weight: 200 900 }`;
// Linux makes up hints for a font that has none, from letters that a subset may lack.
const UNHINTED = "text-rendering: geometricPrecision";
// It has kerning, a ligature, a combining mark, and characters that the files spell as escapes.
const line = (_, index) => `<p style="font: 650 40px f${index}; margin: 0; ${index === 2 ? UNHINTED : ""}">AVATAR office &eacute;q&#x301; <span></span></p>`;

const FILES = {
  ...Object.fromEntries(Object.entries(FONTS).map(([name, file]) => [`fonts/${name}`, fs.readFileSync(path.join(ROOT, "node_modules/source-sans", file))])),
  "style.css": Object.keys(FONTS).map(face).join("\n"),
  "words.json": '{"win": "\\u041f\\u043e\\u0431\\u0435\\u0434\\u0430 Ωμ"}',
  "index.html": `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><link rel="stylesheet" href="style.css">
    <link rel="preload" as="font" type="font/ttf" href="fonts/true.ttf" crossorigin>${Object.keys(FONTS).map(line).join("")}`,
};

async function drawn(...commands) {
  const project = folderWith({ ...FILES, "aigrette.toml": chain(...commands) });
  aigrette("publish", project, "--strict");
  const out = path.join(project, "dist/publish");
  const { page, faults } = await open(out);
  const states = await page.evaluate(async () => {
    const { win } = await (await fetch("words.json")).json();
    for (const span of document.querySelectorAll("span")) span.textContent = win + win.toUpperCase();
    return Promise.all([...document.fonts].map(async (font) => (await font.load()).status));
  });
  assert.deepEqual([faults, states], [[], ["loaded", "loaded", "loaded"]]);
  const sizes = fs.readdirSync(path.join(out, "fonts")).map((name) => [name, fs.statSync(path.join(out, "fonts", name)).size]);
  return { picture: await page.screenshot(), sizes: Object.fromEntries(sizes), text: (name) => fs.readFileSync(path.join(out, name), "utf8") };
}

test("a WOFF2 and a subset draw as their sources do, and the hints follow", async () => {
  const source = await drawn();
  const whole = await drawn('font\neffort = "fast"');
  const subset = await drawn('font\nsubset-files = ["*.json", "*.html"]');
  keep("fonts-subset", subset.picture);
  assert.ok(whole.picture.equals(source.picture), "the WOFF2 draws differently");
  assert.ok(subset.picture.equals(source.picture), "the subset draws differently");
  for (const name of Object.keys(FONTS)) {
    const [all, some] = [whole, subset].map(({ sizes }) => sizes[name.replace(/...$/, "woff2")]);
    assert.ok(all < source.sizes[name] * 0.6 && some < all / 2, `${name}: ${source.sizes[name]}, ${all}, ${some}`);
  }
  assert.equal(whole.text("style.css").match(/\.woff2"\) format\('woff2'\)/g).length, 3);
  assert.match(whole.text("index.html"), /type="font\/woff2" href="fonts\/true.woff2"/);

  const ascii = await drawn('font\nsubset-ranges = ["U+41"]');
  assert.ok(!ascii.picture.equals(source.picture), "this comparison would miss a lost character");
});
