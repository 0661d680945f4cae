// Languages in Chromium, the Egret guide's recipes with the real tools, and the mini-game guide's target in Node.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import vm from "node:vm";
import { solid } from "./art.mjs";
import { ROOT, aigrette, folderWith, keep, open, shows, visit, watch } from "./harness.mjs";

/** The code block of a page of the manual that has this text in it. */
function block(page, text) {
  const blocks = fs.readFileSync(path.join(ROOT, "docs", page), "utf8").split(/^```.*\n/m);
  return blocks.find((one, index) => index % 2 === 1 && one.includes(text));
}

const [RED, BLUE, GREEN] = [
  [255, 0, 0],
  [0, 0, 255],
  [0, 255, 0],
];

/** The template, whose logo is red in English and blue in French. */
function bilingual() {
  const project = folderWith();
  aigrette("init", project);
  const paint = (name, colour) => fs.writeFileSync(path.join(project, "resource/ui", name), solid(200, 80, colour));
  paint("logo.png", RED);
  paint("logo.fr.png", BLUE);
  const config = path.join(project, "aigrette.toml");
  const [localize, , targets] = block("targets.md", "localize").split(/\n\n(?=\[\[|\[targets.en)/);
  const text = fs.readFileSync(config, "utf8").replace("[[publish.commands]]", `${localize}\n\n$&`);
  fs.writeFileSync(config, `${text}\n${targets}`);
  return { project, paint };
}

test("one command builds the template in two languages, each with its own logo", async () => {
  const { project } = bilingual();
  aigrette("publish", project, "--all-targets", "--strict");
  for (const [language, colour] of Object.entries({ en: RED, fr: BLUE })) {
    const { page, faults } = await open(path.join(project, "dist", language));
    await page.waitForFunction("typeof world === 'object'");
    await shows(page, [480, 130, colour]);
    keep(`template-${language}`, await page.screenshot());
    assert.deepEqual(faults, []);
  }
});

test("watch shows a target's language, and swaps a repainted translation", async () => {
  const { project, paint } = bilingual();
  const { page } = await visit((await watch(project, "--target", "fr")).url);
  await shows(page, [480, 130, BLUE]);
  await page.evaluate("window.isSamePage = true");
  paint("logo.fr.png", GREEN);
  await shows(page, [480, 130, GREEN]);
  assert.equal(await page.evaluate("window.isSamePage"), true);
});

/** A context with these globals, in which `window` is the global object. */
function contextWith(globals) {
  const context = vm.createContext(globals);
  vm.runInContext("globalThis.window = globalThis", context);
  return context;
}

test("the recipes compile TypeScript with esbuild, and skins with Egret's compiler", () => {
  const skin = (name) => `<e:Skin class="${name}" width="40" xmlns:e="http://ns.egret.com/eui"/>`;
  const project = folderWith({
    "aigrette.toml": block("egret.md", "tools/skins.js"),
    "tools/skins.js": block("egret.md", "EuiCompiler"),
    "egretProperties.json": "{}",
    "index.html": "<script>fetch('manifest.json')</script>",
    "manifest.json": JSON.stringify({ initial: ["libs/eui.js"], game: ["js/main.js"] }),
    "libs/eui.js": "var eui = { Skin: function () {} }, egret = {};",
    "src/main.ts": "import { twice } from './sum'; class Main { n: number = twice(2) } (window as any).Main = Main;",
    "src/sum.ts": "export const twice = (n: number): number => n * 2;",
    "resource/default.thm.json": JSON.stringify({ skins: {}, exmls: ["resource/Menu.exml"] }),
    "resource/Menu.exml": skin("skins.Menu"),
  });
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(project, "node_modules"), "junction");
  aigrette("publish", project, "--strict");
  const read = (name) => fs.readFileSync(path.join(project, "dist/publish", name), "utf8");
  const [context, { initial, game }] = [contextWith({}), JSON.parse(read("manifest.json"))];
  [...initial, ...game].forEach((name) => vm.runInContext(read(name), context));
  const found = vm.runInContext("`${new Main().n} ${new generateEUI.paths['resource/Menu.exml']().width}`", context);
  assert.equal(found, "4 40");

  fs.writeFileSync(path.join(project, "resource/Menu.exml"), skin("Menu"));
  assert.throws(() => aigrette("publish", project), /SyntaxError/);
});

/** Stands for Egret's `assetsmanager`, as a classic script: it loads each resource through the two hooks that we wrap. */
const LOADER = `
var RES;
(function (RES) {
  RES.getVirtualUrl = function (url) { return url; };
  RES.ResourceLoader = function () {};
  RES.ResourceLoader.prototype.loadResource = function (resource) {
    var bytes = wx.read(RES.getVirtualUrl(resource.root + resource.url));
    var folder = resource.url.replace(/[^/]*$/, "");
    var page = resource.type === "sheet" && { root: resource.root, url: folder + JSON.parse(bytes).file };
    return page ? this.loadResource(page) : Promise.resolve(bytes);
  };
  RES.loadConfig = function (url, root) { RES.config = JSON.parse(wx.read(url)); RES.root = root; };
  RES.loadGroup = function (name) {
    var keys = RES.config.groups.filter(function (group) { return group.name === name; })[0].keys.split(",");
    var own = RES.config.resources.filter(function (one) { return keys.indexOf(one.name) >= 0; });
    return Promise.all(own.map(function (one) { one.root = RES.root; return new RES.ResourceLoader().loadResource(one); }));
  };
})(RES || (RES = {}));`;

function webGame() {
  const groups = ["preload", "level1", "bonus"];
  const images = groups.flatMap((group) => [1, 2, 3].map((number) => `${group}_${number}`));
  return folderWith({
    "aigrette.toml": block("mini-games.md", "[targets.wechat]"),
    "index.html": "<script>fetch('manifest.json')</script>",
    "manifest.json": JSON.stringify({
      initial: ["libs/egret.js", "libs/egret.web.js", "libs/assetsmanager.js", "libs/umd.js"],
      game: ["js/score.js", "js/main.js"],
    }),
    "libs/egret.js": "var egret; (egret = egret || {}).find = (name) => this[name];",
    "libs/egret.web.js": "document.body.append('there is no document');",
    "libs/assetsmanager.js": LOADER,
    "libs/umd.js": "'use strict'; if (typeof module === 'object') module.exports = 1; else this.umd = 1; var egret;",
    "js/score.js": "var score = 0; function add() { score += umd; }",
    "js/main.js": `class Main {
      constructor() { RES.loadConfig("resource/default.res.json", "resource/"); add(); this.share = "resource/art/bonus_3.png"; }
    }`,
    "resource/default.res.json": JSON.stringify({
      groups: groups.map((name) => ({ name, keys: images.filter((image) => image.startsWith(name)).join() })),
      resources: images.map((name) => ({ name, type: "image", url: `art/${name}.png` })),
    }),
    ...Object.fromEntries(images.map((name, index) => [`resource/art/${name}.png`, solid(4, 4, [index, 0, 0])])),
    "wxgame/game.js": "require('./adapter'); require('./manifest.js'); window.game = new (egret.find('Main'))();",
    "wxgame/adapter.js": "",
    "wxgame/game.json": '{ "deviceOrientation": "portrait" }',
  });
}

/** Starts a mini-game as the platform does: each file is a module, and a subpackage's files exist only once it is loaded. */
function start(out) {
  const [log, loaded] = [[], new Set()];
  const { subpackages = [] } = JSON.parse(fs.readFileSync(path.join(out, "game.json"), "utf8"));
  const wx = {
    read(url) {
      const remote = url.split("https://cdn.example/game/")[1];
      const holder = subpackages.find(({ root }) => url.startsWith(`${root}/`));
      assert.ok(!holder || loaded.has(holder.name), `${url} is not downloaded`);
      log.push(remote ? "cdn" : (holder?.name ?? "main"));
      return fs.readFileSync(remote ? path.join(`${out}-remote`, remote) : path.join(out, url), "utf8");
    },
    loadSubpackage({ name, success }) {
      require(path.join(out, subpackages.find((one) => one.name === name).root, "game.js"));
      log.push(`download ${name}`);
      setTimeout(() => success(loaded.add(name)));
    },
  };
  const context = contextWith({ wx });
  function require(file) {
    const code = fs.readFileSync(file.endsWith(".js") ? file : `${file}.js`, "utf8");
    const run = vm.compileFunction(code, ["module", "exports", "require"], { parsingContext: context });
    const module = { exports: {} };
    run.call(module.exports, module, module.exports, (name) => require(path.join(path.dirname(file), name)));
  }
  require(path.join(out, "game.js"));
  const load = async (group) => {
    log.length = 0;
    await context.RES.loadGroup(group);
    return log.join();
  };
  return { load, evaluate: (code) => vm.runInContext(code, context) };
}

test("the documented target makes a mini-game that loads each group from its place", async () => {
  const project = webGame();
  aigrette("publish", project, "--target", "wechat", "--strict");
  const out = path.join(project, "dist/wechat");
  const { load, evaluate } = start(out);
  assert.equal(evaluate("add(), score"), 2);
  assert.ok(fs.existsSync(path.join(out, evaluate("game.share"))));
  assert.equal(await load("preload"), "main,main");
  assert.equal(await load("level1"), "download levels,levels,levels");
  assert.equal(await load("level1"), "levels,levels");
  assert.equal(await load("bonus"), "cdn,cdn,main");

  const config = path.join(project, "aigrette.toml");
  fs.writeFileSync(config, fs.readFileSync(config, "utf8").replace(/^cdn.*/m, ""));
  aigrette("publish", project, "--target", "wechat", "--strict");
  assert.equal(await start(out).load("bonus"), "download rest,main,rest,rest");
  assert.ok(!fs.existsSync(`${out}-remote`));
});
