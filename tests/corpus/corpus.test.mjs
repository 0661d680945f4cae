// Real game art, judged by tools/check-atlas, which has none of our code.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { PROGRAM, ROOT, aigrette, chain, folderWith } from "../browser/harness.mjs";

const decodePct = createRequire(import.meta.url)(path.join(ROOT, "node_modules/phaser/src/textures/parsers/PCTDecode.js"));
const CORPUS = process.env.AIGRETTE_CORPUS;
assert.ok(CORPUS, "set AIGRETTE_CORPUS to a folder that tools/corpus has filled, as tools/test does");

async function checkAtlas(sources, descriptors, limits = ["--gap", "2", "--border", "1"]) {
  const args = [path.join(ROOT, "tools/check-atlas"), sources, ...descriptors, ...limits];
  const env = { ...process.env, NODE_PATH: path.join(ROOT, "node_modules") };
  const run = promisify(execFile)(process.env.PYTHON ?? "python3", args, { env });
  return JSON.parse((await run.catch((error) => assert.fail(error.stdout + error.stderr))).stdout);
}

function tree(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return new Map(names.sort().map((name) => [name, fs.readFileSync(path.join(folder, name))]));
}

/** Packs a folder, and gives the judgement and the output's folder. */
async function packed(set, descriptor, ...flags) {
  const [sources, out] = [path.join(CORPUS, set), folderWith()];
  // The judge and the other packers go by the stored samples, and keep no margin.
  const plain = ["--color", "stored", ...(flags.includes("--trim-margin") ? [] : ["--trim-margin", "0"])];
  await promisify(execFile)(PROGRAM, ["pack", sources, "--out", path.join(out, descriptor), ...plain, ...flags]);
  const descriptors = fs.readdirSync(out).filter((name) => path.extname(name) === path.extname(descriptor));
  const limits = flags.includes("dice") ? ["--gap", "0"] : undefined;
  return { ...(await checkAtlas(sources, descriptors.map((name) => path.join(out, name)), limits)), out };
}

// The floor is the area of the distinct frames with their borders. The other two are the least of any other packer that
// keeps the pixels, and the bytes of tex-packer-cli.
const SETS = {
  ground: { floor: 5_868_309, area: 6_071_403, bytes: 7_820_688, plain: 8_872_279 },
  ships: { floor: 6_899_503, area: 7_281_350, bytes: 7_708_932, plain: 8_305_841 },
  creatures: { floor: 7_310_721, area: 7_573_504, bytes: 6_529_796, plain: 8_545_863 },
  units: { floor: 13_800_848, area: 14_123_008, bytes: 12_245_226, plain: 22_960_217 },
};

for (const [set, peers] of Object.entries(SETS)) {
  test(`${set} packs exactly, and smaller than with any other packer`, async (t) => {
    const runs = [packed(set, "a.pct"), packed(set, "a.json"), packed(set, "a.json", "--effort", "fast")];
    const [balanced, json, fast] = await Promise.all(runs);
    const hashes = [...tree(json.out)].filter(([name]) => name.endsWith(".json"));
    const indented = hashes.reduce((sum, [, bytes]) => sum + JSON.stringify(JSON.parse(bytes), null, 2).length, 0);
    const saving = 1 - balanced.descriptor_bytes / indented;
    t.diagnostic(`balanced: ${balanced.area} px, ${balanced.page_bytes} bytes; fast: ${fast.area} px, ${fast.page_bytes} bytes`);
    t.diagnostic(`PCT is ${(100 * saving).toFixed(1)}% smaller than indented JSON`);
    assert.ok(saving >= 0.85);
    assert.equal(balanced.area, json.area);
    assert.ok(balanced.area < Math.min(peers.area, peers.floor * 1.03) && balanced.page_bytes < peers.bytes);
    assert.ok(fast.area < peers.floor * 1.06 && fast.page_bytes < peers.plain);
  });
}

for (const set of ["creatures", "units"]) {
  test(`${set} with a box for each animation has full blocks, a tenth the size of JSON`, async (t) => {
    const { out, descriptor_bytes: bytes } = await packed(set, "a.pct", "--trim", "group", "--effort", "fast");
    const { frames, pages } = decodePct(fs.readFileSync(path.join(out, "a.pct"), "utf8"));
    const hash = Object.entries(frames).map(([name, { x, y, w, h, trimX, trimY, sourceW, sourceH, trimmed }]) => [
      name,
      {
        frame: { x, y, w, h },
        rotated: false,
        trimmed,
        spriteSourceSize: { x: trimX, y: trimY, w, h },
        sourceSize: { w: sourceW, h: sourceH },
      },
    ]);
    const saving = 1 - bytes / JSON.stringify({ frames: Object.fromEntries(hash) }, null, 2).length;
    t.diagnostic(`${bytes} bytes for ${pages.length} pages, ${(100 * saving).toFixed(1)}% smaller than indented JSON`);
    assert.ok(saving >= 0.9);
    const blocks = [...fs.readFileSync(path.join(out, "a.pct"), "utf8").matchAll(/^B:\d+,\d+,(\d+),.*\n(.*)/gm)];
    const size = (item) => ((range) => (range ? range[2] - range[1] + 1 : 1))(/#(\d+)-(\d+)/.exec(item));
    const count = (names) => names.split(",").reduce((sum, item) => sum + size(item), 0);
    assert.ok(blocks.length > 100 && blocks.every(([, columns, names]) => count(names) % columns === 0));
  });
}

for (const flags of [
  "--effort max",
  "--rotate --max-size 500x300 --multiple-of 4 --bleed",
  "--packer shelf --max-size 512 --power-of-two --square --trim-margin 2 --keep-animations",
  "--encoding webp --trim none --effort fast",
]) {
  test(`${flags} packs exactly, and the same with any number of jobs`, async () => {
    const runs = ["1", "3"].map((jobs) => packed("creatures/snowball", "a.json", "--jobs", jobs, ...flags.split(" ")));
    const [one, three] = await Promise.all(runs);
    assert.deepEqual(tree(one.out), tree(three.out));
  });
}

for (const format of ["pct", "egret"]) {
  test(`the game publishes as ${format}`, async (t) => {
    const project = folderWith({ "aigrette.toml": chain(`atlas\nformat = "${format}"\ncolor = "stored"`, "groups", "version") });
    fs.cpSync(path.join(CORPUS, "game"), project, { recursive: true });
    aigrette("publish", project, "--strict");
    aigrette("publish", project, "--jobs", "1", "--no-cache", "--out", path.join(project, "alone"));
    const out = path.join(project, "dist/publish");
    const files = tree(out);
    assert.ok(files.size < 100);
    assert.deepEqual(tree(path.join(project, "alone")), files);
    t.diagnostic(`${files.size} files`);

    // Follows the references from the page, as a browser would, and checks each hash on the way.
    const reached = new Set([".aigrette-output.json", "index.html"]);
    const follow = (name) => {
      assert.ok(files.has(name), `${name} is missing`);
      assert.equal(name.split(".").at(-2), createHash("md5").update(files.get(name)).digest("hex").slice(0, 8));
      reached.add(name);
      return files.get(name);
    };
    const scripts = JSON.parse(follow(/'\.\/(.*?)\?v='/.exec(files.get("index.html"))[1]));
    const code = [...scripts.initial, ...scripts.game].map(follow).join("");
    const release = JSON.parse(follow(/loadConfig\("(.*?)"/.exec(code)[1]));
    const source = JSON.parse(fs.readFileSync(path.join(project, "resource/default.res.json")));
    const sourceFiles = new Map(source.resources.map(({ name, url }) => [name, path.join(project, "resource", url)]));
    const [holders, descriptors, frames] = [new Map(), [], folderWith()];
    for (const { name, type, url, subkeys } of release.resources) {
      const bytes = follow(`resource/${url}`);
      holders.set(name, name);
      if (!subkeys) {
        assert.ok(bytes.equals(fs.readFileSync(sourceFiles.get(name))));
        continue;
      }
      const pages = type === "pct" ? String(bytes).match(/(?<=^P:)[^,]*/gm) : [JSON.parse(bytes).file];
      pages.forEach((page) => follow(`resource/${page}`));
      descriptors.push(path.join(out, "resource", url));
      for (const key of subkeys.split(",")) {
        holders.set(key, name);
        fs.copyFileSync(sourceFiles.get(key), path.join(frames, `${key}.png`));
      }
    }
    assert.deepEqual([...reached].sort(), [...files.keys()]);
    assert.ok([...sourceFiles.keys()].every((name) => holders.has(name)));
    const held = (keys) => [...new Set(keys.split(",").map((key) => holders.get(key)))].join(",");
    assert.deepEqual(release.groups, source.groups.map(({ name, keys }) => ({ name, keys: held(keys) })));
    await checkAtlas(frames, descriptors);
  });
}

test("a multiatlas and Pixi's linked pages hold real art exactly, and each animation on one page", async () => {
  const runs = [["phaser"], ["pixi", "--rotate"]].map((flags) => packed("creatures", "a.json", "--effort", "fast", "--format", ...flags));
  const [phaser, pixi] = await Promise.all(runs);
  const sheets = [...tree(pixi.out)].filter(([name]) => name.endsWith(".json")).map(([, bytes]) => JSON.parse(bytes));
  assert.ok(phaser.pages > 1 && sheets.length === pixi.pages && pixi.frames === phaser.frames);
  for (const { frames, animations } of sheets) assert.ok(Object.values(animations).flat().every((name) => name in frames));
  assert.ok(sheets.flatMap(({ animations }) => Object.keys(animations)).length > 50);
});

// Unoptimised, nesting takes ten times as long. So `creatures` is held to its ceiling with the least effort.
for (const [set, ceiling, mostVertices, flags] of [
  ["ships", 4_830_000, 40 * 182, "--layout polygon"],
  ["creatures", 5_850_000, 40 * 1242, "--layout polygon --effort fast"],
  ["portraits", 1_020_000, 4 * 683, "--layout dice"],
]) {
  test(`${set} with ${flags} stays under its ceilings, and unpacks to what it was`, async (t) => {
    const { area, vertices, out } = await packed(set, "a.json", ...flags.split(" "));
    t.diagnostic(`${area} px, ${vertices} vertices`);
    assert.ok(area <= ceiling && vertices <= mostVertices);
    const back = folderWith();
    aigrette("unpack", out, "--out", back, "--strict");
    await checkAtlas(back, [...tree(out).keys()].filter((name) => name.endsWith(".json")).map((name) => path.join(out, name)), []);
  });
}
