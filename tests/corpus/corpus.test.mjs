// Real game art, judged by tools/check-atlas, which has none of our code.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { ROOT, aigrette, chain, folderWith } from "../browser/harness.mjs";

const CORPUS = process.env.AIGRETTE_CORPUS;
assert.ok(CORPUS, "set AIGRETTE_CORPUS to a folder that tools/corpus has filled, as tools/test does");

async function checkAtlas(sources, descriptors) {
  const args = [path.join(ROOT, "tools/check-atlas"), sources, ...descriptors, "--gap", "2", "--border", "1"];
  const env = { ...process.env, NODE_PATH: path.join(ROOT, "node_modules") };
  const run = promisify(execFile)(process.env.PYTHON ?? "python3", args, { env });
  return JSON.parse((await run.catch((error) => assert.fail(error.stdout + error.stderr))).stdout);
}

function tree(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(path.join(folder, name)).isFile());
  return new Map(names.sort().map((name) => [name, fs.readFileSync(path.join(folder, name))]));
}

// The ceilings are those of the tightest other packer that was measured on each set.
const AREAS = { ground: 6_071_403, ships: 7_281_350, creatures: 7_573_504, units: 14_123_008 };

for (const [set, ceiling] of Object.entries(AREAS)) {
  test(`${set} packs exactly and tightly, as PCT and as JSON`, async (t) => {
    const [sources, out] = [path.join(CORPUS, set), folderWith()];
    aigrette("pack", sources, "--out", path.join(out, "pct/atlas.pct"));
    aigrette("pack", sources, "--out", path.join(out, "json/atlas.json"));
    const hashes = [...tree(path.join(out, "json"))].filter(([name]) => name.endsWith(".json"));
    const [pct, json] = await Promise.all([
      checkAtlas(sources, [path.join(out, "pct/atlas.pct")]),
      checkAtlas(sources, hashes.map(([name]) => path.join(out, "json", name))),
    ]);
    const indented = hashes.reduce((sum, [, bytes]) => sum + JSON.stringify(JSON.parse(bytes), null, 2).length, 0);
    const saving = 1 - pct.descriptor_bytes / indented;
    t.diagnostic(`${JSON.stringify(pct)}; ${(100 * saving).toFixed(1)}% smaller than indented JSON`);
    assert.ok(saving >= 0.85);
    assert.ok(pct.area === json.area && pct.area < ceiling);
  });
}

for (const format of ["pct", "egret"]) {
  test(`the game publishes as ${format}`, async (t) => {
    const project = folderWith({ "aigrette.toml": chain(`atlas\nformat = "${format}"`, "groups", "version") });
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
