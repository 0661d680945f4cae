// The tarballs, installed by npm in empty folders, on a PATH that has no Rust and no other Aigrette.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { PROGRAM, ROOT, folderWith, open } from "../browser/harness.mjs";

const [tarballs, bin] = [folderWith(), folderWith()];
const OWN = `@aigrette/${process.platform}-${process.arch}`;

function run(cwd, program, ...args) {
  const env = { ...process.env, PATH: bin, AIGRETTE: "", npm_config_audit: "false", npm_config_prefer_offline: "true" };
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")}: ${error ?? stdout + stderr}`);
  return stdout + stderr;
}

before(() => {
  const packed = spawnSync(path.join(ROOT, "tools/npm-packages"), [tarballs, PROGRAM], { encoding: "utf8" });
  assert.equal(packed.status, 0, packed.stderr);
  for (const name of ["node", "npm", "npx", "sh"]) {
    const places = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name));
    fs.symlinkSync(places.find(fs.existsSync), path.join(bin, name));
  }
});

function installed() {
  const project = folderWith({ "package.json": "{}" });
  const files = fs.readdirSync(tarballs).filter((name) => name.endsWith(".tgz"));
  run(project, "npm", "install", "--save-dev", "--ignore-scripts", ...files.map((name) => path.join(tarballs, name)));
  return project;
}

test("the sample game is published with npx alone, and the packages have their licences", () => {
  const project = installed();
  run(project, "npx", "aigrette", "init");
  run(project, "npx", "aigrette", "publish", "--strict");
  assert.ok(fs.existsSync(path.join(project, "dist/publish/index.html")));

  const read = (name, file) => fs.readFileSync(path.join(project, "node_modules", name, file), "utf8");
  for (const name of ["aigrette", OWN]) {
    const { version, scripts } = JSON.parse(read(name, "package.json"));
    assert.deepEqual([`aigrette ${version}\n`, scripts], [run(project, "npx", "aigrette", "--version"), undefined]);
    assert.match(read(name, "LICENSE-MIT"), /Permission is hereby granted/);
  }
  // A Rust crate, one under the MPL, and two C libraries inside crates.
  for (const notice of [/^rayon \d/m, /Mozilla Public License/, /Eric Biggers/, /Google Inc/])
    assert.match(read(OWN, "THIRD-PARTY-LICENSES.txt"), notice);
});

for (const [engine, folder] of [
  ["phaser", "."],
  ["pixi", "game"],
]) {
  test(`the ${engine} starter builds with the package, and plays`, async () => {
    const top = installed();
    const project = path.join(top, folder);
    run(top, "npx", "aigrette", "init", folder, "--engine", engine, "--strict");
    assert.ok(!fs.existsSync(path.join(project, "aigrette")), "the runtime was copied");
    run(project, "npm", "install");
    run(project, "npx", "aigrette", "publish", "--strict");
    // The Vite plugin starts the program directly.
    fs.writeFileSync(path.join(project, "node_modules/aigrette/launcher.cjs"), "#!/bin/sh\nexit 1");
    run(project, "npm", "run", "build");
    const { page, faults } = await open(path.join(project, "dist"));
    await page.waitForSelector("canvas[aria-label]");
    assert.deepEqual(faults, []);
  });
}
