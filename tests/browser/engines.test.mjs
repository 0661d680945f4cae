// Each format and setting, in Phaser and Pixi from npm, against the same scene from loose images.
import assert from "node:assert/strict";
import { test } from "node:test";
import { keep } from "./harness.mjs";
import { differences, drawn, published } from "./stage.mjs";

/** A page has other dimensions than a loose image, so a filter rounds its coordinates otherwise. */
const FILTERED = 3;
const SMALL_PAGES = '[[publish.commands.rules]]\nmatch = "ui"\nmax-size = 100';

const references = new Map();
function loose(engine, options = {}) {
  const key = JSON.stringify([engine, options.renderer, options.sharp]);
  if (!references.has(key))
    references.set(key, drawn(published(engine), { ...options, runtime: undefined, prefer: undefined }));
  return references.get(key);
}

async function drawsAsLoose(name, release, options = {}, [exact, scaled] = [0, FILTERED]) {
  const [wanted, got] = [await loose(release.engine, options), await drawn(release, options)];
  keep(`engines-${name}`, got.png);
  keep(`engines-${name}-loose`, wanted.png);
  assert.deepEqual(got.facts, wanted.facts);
  const most = differences(wanted, got);
  assert.ok(most[0] <= exact && most[1] <= scaled, `${name} differs by ${most}`);
  return got;
}

for (const [format, runtime] of [
  ["phaser", undefined],
  ["pct", {}],
]) {
  test(`Phaser draws ${format} ${runtime ? "with the runtime" : "unaided"} as the loose images`, async () => {
    const release = published("phaser", `format = "${format}"\n${SMALL_PAGES}`);
    assert.ok(
      release.files.some((name) => /^ui-1\..*png$/.test(name)),
      "there are several pages",
    );
    await drawsAsLoose(`phaser-${format}`, release, { runtime });
    await drawsAsLoose(`phaser-${format}-canvas`, release, { runtime, renderer: "CANVAS", sharp: true });
  });
}

test("Pixi draws linked pages with rotated frames as the loose images", async () => {
  const release = published("pixi", `format = "pixi"\nrotate = true\n${SMALL_PAGES}`);
  assert.match(
    release.text(/^ui.*json$/).join(),
    /"rotated":true[^]*related_multi_packs|related_multi_packs[^]*"rotated":true/,
  );
  await drawsAsLoose("pixi", release);
});

for (const engine of ["phaser", "pixi"]) {
  test(`in ${engine}, scaled frames need the default trim-margin`, async () => {
    const release = published(engine, `format = "${engine}"\ntrim-margin = 0`);
    const [exact, scaled] = differences(await loose(engine), await drawn(release));
    assert.ok(exact === 0 && scaled > 40, `they differ by ${exact} and ${scaled}`);
  });
}

// The sources are the loose images with every pixel doubled, so each scale has to give the same picture.
const VARIANTS = 'source-scale = 2\nscales = [2, 1]\nresample = "nearest"\nencoding = "webp"';
const withVariants = (engine, format) =>
  published(engine, `format = "${format}"\n${VARIANTS}\nfallback = "png"`, {
    zoom: 2,
    after: [`variants\n${VARIANTS}`],
  });
const images = ({ fetched }) => fetched.filter((name) => /(png|webp)$/.test(name)).sort();
/** Chromium rounds the translucent pixels of a WebP otherwise than a PNG's. */
const WEBP = [1, 1];

for (const format of ["phaser", "pct"]) {
  test(`the Phaser runtime chooses a scale and an encoding of ${format}`, async () => {
    const release = withVariants("phaser", format);
    const draw = (name, options) =>
      drawsAsLoose(`phaser-${format}-${name}`, release, { sharp: true, ...options }, WEBP);
    assert.deepEqual(images(await draw("2x", { runtime: { scale: 1.5 } })), [
      "hero@2x.webp",
      "sky@2x.webp",
      "ui@2x.webp",
    ]);
    assert.deepEqual(images(await draw("png", { runtime: { webp: false } })), ["hero.png", "sky.png", "ui.png"]);
    if (format === "phaser") assert.deepEqual(images(await draw("unaided", {})), ["hero.png", "sky.png", "ui.png"]);
  });
}

test("Pixi chooses a scale and an encoding unaided", async () => {
  const release = withVariants("pixi", "pixi");
  const draw = (name, prefer) => drawsAsLoose(`pixi-${name}`, release, { sharp: true, prefer }, WEBP);
  assert.deepEqual(images(await draw("2x", { resolution: 2 })), ["hero@2x.webp", "sky@2x.webp", "ui@2x.webp"]);
  assert.deepEqual(images(await draw("png", { format: ["png"] })), ["hero.png", "sky.png", "ui.png"]);
});

for (const [engine, options] of [
  ["phaser", { runtime: { scale: 0.5 } }],
  ["pixi", { prefer: { resolution: 0.5 } }],
]) {
  test(`in ${engine}, @0.5x keeps every size and place`, async () => {
    const release = published(engine, `format = "${engine}"\nscales = [1, 0.5]`);
    const [wanted, got] = [await loose(engine), await drawn(release, options)];
    keep(`engines-${engine}-half`, got.png);
    assert.deepEqual([got.facts, images(got)], [wanted.facts, ["hero@0.5x.png", "sky.png", "ui@0.5x.png"]]);
    // Of all shifts by a pixel, each is clearly further from the loose picture than none.
    const distance = (shift) =>
      got.pixels.reduce((sum, sample, at) => sum + Math.abs(sample - (wanted.pixels[at + shift] ?? sample)), 0);
    const row = wanted.pixels.length / 400;
    for (const shift of [4, -4, row, -row])
      assert.ok(distance(0) < 0.9 * distance(shift), `${distance(0)} and ${distance(shift)}`);
  });
}
