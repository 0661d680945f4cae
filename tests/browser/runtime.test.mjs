import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { NAMES, artFiles, pageWith, runtime } from "./art.mjs";
import { aigrette, chain, folderWith, open } from "./harness.mjs";

async function opened(commands, prepare) {
  const page = pageWith(["pct.js", "assets.js"], 'window.ready = Aigrette.loadConfig("resource/default.res.json");');
  const files = { ...artFiles(), ...runtime("pct.js", "assets.js"), "index.html": page };
  const project = folderWith({ ...files, "aigrette.toml": chain(...commands) });
  aigrette("publish", project);
  const result = await open(path.join(project, "dist/publish"), prepare);
  await result.page.evaluate(() => window.ready);
  return result;
}

async function assets(...commands) {
  const { page, faults } = await opened(commands);
  const found = await page.evaluate(async (names) => {
    await Aigrette.loadGroup("all");
    return {
      pictures: names.map((name) => Aigrette.getAsset(name).toDataURL()),
      grids: names.flatMap((name) => Aigrette.getFrame(name).scale9grid ?? []),
      others: [Aigrette.getAsset("level"), Aigrette.getAsset("flap") instanceof AudioBuffer],
    };
  }, NAMES);
  assert.deepEqual(faults, []);
  return found;
}

let loose;
for (const format of ["pct", "egret", "json"]) {
  for (const keys of ["full", "short"]) {
    test(`getAsset gives the loose picture from ${format} with ${keys} keys`, async () => {
      loose ??= await assets();
      assert.deepEqual(loose.grids, [{ x: 8, y: 9, width: 10, height: 11 }]);
      assert.deepEqual(loose.others, [{ lives: 3 }, true]);
      const atlas = `atlas\nformat = "${format}"\nkeys = "${keys}"\nmax-size = 128`;
      assert.deepEqual(await assets(atlas, "groups", "version"), loose);
    });
  }
}

test("getAsset gives the loose picture from rotated frames, and from bled ones with a margin", async () => {
  loose ??= await assets();
  // The tallest images fit this page only on their side.
  assert.deepEqual(await assets('atlas\nformat = "json"\nrotate = true\nmax-size = "128x48"', "groups"), loose);
  assert.deepEqual(await assets("atlas\nbleed = true", "optimize\nbleed = true", "groups", "version"), loose);
});

test("a WebP gives the loose picture, but for Chromium rounding the other way as it premultiplies", async () => {
  const samples = async (...commands) => {
    const { page } = await opened(commands);
    return page.evaluate(async (names) => {
      await Aigrette.loadGroup("all");
      const canvases = names.map((name) => Aigrette.getAsset(name));
      return canvases.flatMap((canvas) => [...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data]);
    }, NAMES);
  };
  const webp = 'encoding = "webp"';
  const [before, after] = [await samples(), await samples(`atlas\n${webp}`, `optimize\n${webp}`, "groups", "version")];
  const agrees = (value, at) => {
    const [alpha, stored] = [before[at | 3], (sample) => Math.round((sample * before[at | 3]) / 255)];
    return at % 4 === 3 || alpha === 255 ? value === after[at] : Math.abs(stored(value) - stored(after[at])) <= 1;
  };
  assert.equal(after.length, before.length);
  assert.ok(before.length > 0 && before.every(agrees));
});

test("mistakes and failures say what is wrong, and a failed load can be tried again", async () => {
  const { page } = await opened(["atlas", "groups"], (page) => page.route("**/ui_first.png", (route) => route.abort(), { times: 1 }));
  const said = await page.evaluate(async () => {
    const attempts = [
      () => Aigrette.getAsset("ui.nope"),
      () => Aigrette.getAsset("ui.dot"),
      () => Aigrette.loadGroup("nope"),
      () => Aigrette.loadGroup("first"),
      async () => (await Aigrette.loadAsset("ui.dot")).width,
    ];
    const outcomes = [];
    for (const attempt of attempts) outcomes.push(await Promise.resolve().then(attempt).catch((error) => error.message));
    return outcomes;
  });
  assert.deepEqual(said, [
    'Aigrette: no manifest has a resource "ui.nope"',
    'Aigrette: "ui.dot" is not loaded; load its group first',
    'Aigrette: no manifest has a group "nope"',
    'Aigrette: cannot load "ui_first": resource/ui_first.png is missing, or no image',
    1,
  ]);
});
