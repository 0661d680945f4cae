// The script that `version` writes for Egret, against a stand-in for the loader's one call.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith } from "./art.mjs";
import { aigrette, chain, folderWith, open } from "./harness.mjs";

test("the controller puts a file's hash after any spelling of its URL, and after no other", async () => {
  const project = folderWith({
    "aigrette.toml": chain('version\ncontroller = "version.js"'),
    "index.html": pageWith(["loader.js"], ""),
    "loader.js":
      "var RES = {}; RES.registerVersionController = function (controller) { RES.controller = controller; };",
    "resource/maps/鹭 1.json": "1",
  });
  aigrette("publish", project);
  const { page, faults } = await open(path.join(project, "dist/publish"));
  const virtual = (url) => page.evaluate((url) => window.RES.controller.getVirtualUrl(url), url);
  for (const url of [
    "resource/maps/鹭 1.json",
    "./resource/x/../maps\\%E9%B9%AD%201.json",
    "//cdn.example/g/resource/maps/鹭 1.json",
  ]) {
    assert.equal(await virtual(url), `${url}?v=c4ca4238`);
  }
  assert.equal(await virtual("resource/maps/鹭 1.json?a=1#b"), "resource/maps/鹭 1.json?a=1&v=c4ca4238#b");
  for (const url of ["maps/鹭 1.json", "constructor", "100%.png", "index.html", "data:,resource/maps/鹭 1.json"]) {
    assert.equal(await virtual(url), url);
  }
  const started = () =>
    window.RES.controller
      .init()
      .then(() => new Promise((onSuccess) => window.RES.controller.fetchVersion({ onSuccess })));
  assert.equal(await page.evaluate(started), null);
  assert.deepEqual(faults, []);

  const script = () => fs.readdirSync(path.join(project, "dist/publish")).find((name) => name.startsWith("version."));
  const before = script();
  fs.writeFileSync(path.join(project, "resource/maps/鹭 1.json"), "2");
  aigrette("publish", project);
  assert.notEqual(script(), before);
});
