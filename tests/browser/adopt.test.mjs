// `init` and `publish` on a small game for each way of loading, with `verify` as the judge.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { GAMES, RED, SHOWN } from "./games.mjs";
import { ROOT, aigrette, folderWith, hide, keep, open, shows, verify } from "./harness.mjs";

function adopted(files, ...flags) {
  const project = folderWith(files);
  aigrette("init", project, "--strict", ...flags);
  aigrette("publish", project, "--strict");
  return project;
}

const isHashed = (file) => /\.[0-9a-f]{8}\.\w+$/.test(file);
const media = (files) => files.filter((file) => /\.(png|webp|avif|wav|opus)$/.test(file));
const endings = (files) => [...new Set(media(files).map((file) => path.extname(file)))].sort();

for (const [name, { files, isComputed }] of Object.entries(GAMES)) {
  test(`a game that loads ${name} looks the same, and gets every image and sound under a hashed name`, () => {
    const project = adopted(files);
    assert.equal(fs.readFileSync(path.join(project, "aigrette.toml"), "utf8").includes('"url-map"'), isComputed);
    const { status, said, source, release, difference, picture } = verify(project, "--strict");
    keep(`adopt-${name.replaceAll(" ", "-")}`, fs.readFileSync(picture));
    assert.deepEqual([status, source.failed, source.errors], [0, [], []], said);
    // Chromium rounds a translucent pixel of a WebP in another way than that of a PNG.
    assert.ok(difference < 0.05, String(difference));
    const [before, after] = [source, release].map(({ files }) => media(Object.keys(files)));
    assert.ok(before.length > 0 && after.length === before.length && after.every(isHashed), after.join());
    assert.ok(release.assetBytes < source.assetBytes);
  });
}

const { files: computed } = GAMES["computed paths"];

test("the preset small gives each browser the smallest format that it has", async () => {
  const project = adopted(computed, "--preset", "small");
  const { status, said, release } = verify(project, "--strict");
  assert.equal(status, 0, said);
  assert.deepEqual(endings(Object.keys(release.files).filter((file) => /sky|far|sfx/.test(file))), [".avif", ".opus"]);

  const { page, requests, faults } = await open(path.join(project, "dist/publish"), async (page) => {
    await page.addInitScript(hide, ["avif", "opus"]);
    // An image may ask for an AVIF before the probe has ended. It then gets what it cannot decode.
    await page.route("**/*.avif", (route) => route.fulfill({ body: "no picture" }));
  });
  await shows(page, [...SHOWN, RED]);
  await page.waitForFunction(() => window.loaded === 6);
  assert.deepEqual([endings(requests.map((url) => url.split("?")[0]).filter((url) => /sky|far|sfx/.test(url) && !url.endsWith(".avif"))), faults], [[".wav", ".webp"], []]);
});

test("a request that escapes the map still succeeds", async () => {
  const { page } = await open(path.join(adopted(computed), "dist/publish"));
  const size = await page.evaluate(() => {
    const code = `fetch("${new URL("art/red.png", location)}").then((found) => found.blob()).then(({ size }) => postMessage(size))`;
    const worker = new Worker(URL.createObjectURL(new Blob([code])));
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  });
  assert.ok(size > 0);
});

test("a font of an AssetPack game keeps its family", () => {
  const project = folderWith({
    "package.json": JSON.stringify({ dependencies: { "pixi.js": "8", vite: "8" } }),
    "raw-assets/Title-Black{wf}.ttf": fs.readFileSync(path.join(ROOT, "node_modules/source-sans/TTF/SourceSans3-Black.ttf")),
  });
  aigrette("init", project, "--strict");
  const config = path.join(project, "aigrette.toml");
  fs.writeFileSync(config, fs.readFileSync(config, "utf8").replace('use = "font"', '$&\neffort = "fast"'));
  aigrette("build", project, "--strict");
  const [font] = JSON.parse(fs.readFileSync(path.join(project, "public/packed/raw-assets/manifest.json"))).bundles[0].assets;
  assert.deepEqual([font.alias, path.extname(font.src), font.data.family], ["Title-Black.ttf", ".woff2", "Title-Black"]);
});
