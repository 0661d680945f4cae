// Egret's runtime is in no package registry, so the processor is tested against a stand-in for its loader's contract.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import vm from "node:vm";
import { artFiles, runtime } from "./art.mjs";
import { aigrette, chain, folderWith } from "./harness.mjs";

function loader($TextureScaleFactor) {
  const project = folderWith({ ...artFiles(), "aigrette.toml": chain("atlas\nmax-size = 128", "version") });
  aigrette("publish", project);
  const root = path.join(project, "dist/publish/resource/");
  const resource = { ...JSON.parse(fs.readFileSync(`${root}default.res.json`)).resources.find(({ name }) => name === "ui"), root };
  const [processors, saved, removed] = [{}, new Map(), []];
  const context = vm.createContext({
    RES: { processor: { map: (type, processor) => (processors[type] = processor), getRelativePath: (_, file) => file } },
    egret: {
      $TextureScaleFactor,
      Rectangle: Array,
      SpriteSheet: function (page) {
        this.createTexture = (_, ...rect) => ({ page, rect });
      },
    },
  });
  for (const script of Object.values(runtime("pct.js", "egret-pct.js"))) vm.runInContext(String(script), context);
  const host = {
    load: async ({ root, url, type }, as = type) => fs.readFileSync(root + url, as === "text" ? "utf8" : undefined),
    save: ({ name }, data) => saved.set(name, data),
    get: ({ name }) => saved.get(name),
    unload: ({ name }) => saved.delete(name),
    remove: ({ url }) => removed.push(url),
  };
  return { processor: processors.pct, host, resource, saved, removed };
}

test("the processor makes a texture of every subkey, and frees its pages", async () => {
  const { processor, host, resource, saved } = loader();
  const texture = (subkey) => processor.getData(host, resource, "ui", subkey);
  assert.equal(texture("ui.dot"), null);
  host.save(resource, await processor.onLoadStart(host, resource));
  const pages = new Set(resource.subkeys.split(",").map((subkey) => texture(subkey).page));
  assert.ok(pages.size > 1 && saved.size === pages.size + 1);
  assert.deepEqual(texture("ui.box7").rect.slice(2), [40, 41, 0, 0, 41, 43]);
  assert.deepEqual(texture("ui.panel").scale9Grid, [8, 9, 10, 11]);
  assert.equal(texture("ui.nope"), null);
  processor.onRemoveStart(host, resource);
  assert.deepEqual([...saved.keys()], ["ui"]);
});

test("a page that fails is forgotten, so that Egret's retry asks for it again", async () => {
  const { processor, host, resource, removed } = loader();
  const page = fs.readdirSync(resource.root).find((name) => name.startsWith("ui-1."));
  fs.rmSync(resource.root + page);
  await assert.rejects(processor.onLoadStart(host, resource), /ENOENT/);
  assert.deepEqual(removed, [page]);
});

test("under a texture scale factor, Egret gets the numbers that it will divide by that factor", async () => {
  const { processor, host, resource } = loader(2);
  const atlas = await processor.onLoadStart(host, resource);
  assert.deepEqual(atlas.getTexture("ui.box7").rect.slice(2), [80, 82, 0, 0, 82, 86]);
});
