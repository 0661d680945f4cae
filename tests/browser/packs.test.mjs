// A game that has a pack of its own, as it is and through a release: the same keys have to give the same things.
/* global Phaser, PIXI */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { png, solid } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open, serve } from "./harness.mjs";
import { pageFor } from "./stage.mjs";

const WAV = fs.readFileSync(path.join(ROOT, "project-template/resource/sfx/flap.wav"));
const box = (x, y, w, h) => ({ frame: { x, y, w, h } });
const image = (key, url = `art/${key}.png`) => ({ type: "image", key, url });
const GEMS = ["ruby", "opal", "jade"];

const PACK = {
  boot: { files: [{ type: "pack", key: "more", url: "assets/more.json" }, image("logo", "assets/art/logo.png")] },
  game: {
    path: "assets",
    note: { kept: 1.5 },
    files: [
      ...GEMS.map((key) => image(key)),
      { type: "image", key: "implied" },
      image("tiles"),
      { type: "spritesheet", key: "run", url: "run.png", frameConfig: { frameWidth: 10, frameHeight: 12 } },
      { type: "audio", key: "flap", url: ["flap.xyz", { type: "wav", url: "flap.wav" }] },
      { type: "bitmapFont", key: "font", textureURL: "font.png", fontDataURL: "font.xml" },
      { type: "tilemapTiledJSON", key: "map", url: "map.json" },
      { type: "animation", key: "anims", url: "anims.json" },
      { type: "atlas", key: "old", textureURL: "old.png", atlasURL: "old.json" },
      { type: "multiatlas", key: "many", url: "many.json", path: "assets/pages" },
    ],
  },
  meta: { app: "an editor" },
};

const PHASER_FILES = {
  "pack.json": JSON.stringify(PACK, null, 2),
  "more.json": JSON.stringify({
    late: {
      prefix: "L.",
      defaultType: "image",
      baseURL: "assets/",
      files: GEMS.map((key) => ({ key, url: `late/${key}.png` })),
    },
  }),
  ...Object.fromEntries([...GEMS, "logo"].map((key, i) => [`art/${key}.png`, png(21 + i, 30, [2, 3, i, 1], i)])),
  ...Object.fromEntries(GEMS.map((key, i) => [`late/${key}.png`, png(25, 19 + i, [i, 0, 4, 1], i + 5)])),
  "implied.png": png(22, 22, [5, 5, 0, 0], 9),
  "art/tiles.png": png(24, 12, [0, 1, 0, 0], 10),
  "run.png": png(30, 12, [0, 0, 0, 0], 11),
  "flap.wav": WAV,
  "flap.xyz": "no browser plays this",
  "font.png": png(20, 10, [0, 0, 0, 0], 12),
  "font.xml": `<font><info face="f" size="10"/><common lineHeight="10"/><pages><page id="0" file="exported.png"/></pages><chars>
    <char id="65" x="0" y="0" width="9" height="10" xoffset="0" yoffset="0" xadvance="10"/></chars></font>`,
  "map.json": JSON.stringify({
    ...{ width: 2, height: 1, tilewidth: 12, tileheight: 12, orientation: "orthogonal" },
    layers: [
      { type: "tilelayer", name: "ground", width: 2, height: 1, x: 0, y: 0, opacity: 1, visible: true, data: [2, 1] },
    ],
    tilesets: [
      {
        name: "tiles",
        image: "../../raw/dungeon.png",
        firstgid: 1,
        tilewidth: 12,
        tileheight: 12,
        imagewidth: 24,
        imageheight: 12,
        margin: 0,
        spacing: 0,
      },
    ],
  }),
  "anims.json": JSON.stringify({
    anims: [{ key: "shine", frames: [{ key: "opal" }, { key: "old", frame: "run.png" }] }],
  }),
  "old.png": png(20, 20, [0, 0, 0, 0], 13),
  "old.json": JSON.stringify({ frames: { "run.png": box(2, 2, 11, 11) }, meta: { image: "texture.png" } }),
  "many.json": JSON.stringify({ textures: [{ image: "many-0.png", frames: [{ filename: "a", ...box(1, 1, 9, 9) }] }] }),
  "pages/many-0.png": png(14, 14, [0, 0, 0, 0], 14),
};

/** Runs in the page. */
function play({ url, keys, withRuntime }) {
  if (withRuntime) Aigrette.installPhaser(Phaser);
  return new Promise((resolve) => {
    const told = [];
    function preload() {
      this.load.on("filecomplete-image-L.opal", (key) => told.push(key));
      this.load.pack("all", url);
    }
    function create() {
      const things = [...keys.map((key) => [key]), ["run", 2], ["old", "run.png"], ["many", "a"]];
      const sizes = things.map((thing, index) => {
        const { texture, width, height } = this.add.image(8 + index * 32, 8, ...thing).setOrigin(0);
        return `${texture.key} ${width}×${height}`;
      });
      this.add.bitmapText(8, 50, "font", "AA");
      const map = this.make.tilemap({ key: "map" });
      map.createLayer(0, map.addTilesetImage("tiles"), 40, 50);
      this.add.sprite(80, 50, "logo").setOrigin(0).play("shine").anims.pause();
      const facts = { sizes, told, sound: this.cache.audio.exists("flap"), note: this.cache.json.get("all").game.note };
      const pages = new Set(keys.map((key) => this.textures.get(key).source[0])).size;
      this.game.renderer.snapshot(({ src }) => {
        this.children.removeAll(true);
        // One key can go and come back, and takes no other with it.
        this.textures.remove("ruby");
        facts.afterRemoval = ["ruby", "opal"].map(
          (key) => this.textures.exists(key) && Boolean(this.textures.getFrame(key).glTexture),
        );
        this.load.addPack({
          again: { ...this.cache.json.get("all").game, files: this.cache.json.get("all").game.files.slice(0, 1) },
        });
        this.load.once("complete", () => {
          facts.again = this.textures.exists("ruby");
          this.load.removePack("more");
          resolve({ facts: { ...facts, left: this.textures.exists("L.opal") }, pages, picture: src });
        });
        this.load.start();
      });
    }
    new Phaser.Game({ width: 420, height: 90, backgroundColor: "#345", banner: false, scene: { preload, create } });
  });
}

function game(engine, files, config, script) {
  const under = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([name, bytes]) => [folder + name, bytes]));
  const top = 'input = ["public/assets/**"]\nroot = "public"\n';
  return folderWith({
    ...under("public/assets/", files),
    ...under("public/", pageFor(engine, script)),
    "aigrette.toml": top + config,
  });
}

async function run(project, script, options) {
  const { page, faults, requests } = await open(path.join(project, "public"));
  const result = await page.evaluate(script, options);
  assert.deepEqual(faults, []);
  await page.close();
  return { ...result, requests: requests.filter((url) => url.includes("assets/")) };
}

/** Publishes, takes the sources away, and gives the manifest's URL. */
function release(project, name) {
  aigrette("publish", project, "--strict");
  fs.rmSync(path.join(project, "public/assets"), { recursive: true });
  const out = ["public/packed", "cdn"].map((folder) => path.join(project, folder)).find(fs.existsSync);
  return JSON.parse(fs.readFileSync(path.join(out, "names.json")))[name];
}

const VERSION = 'version\nhash-manifests = true\nmap = "names.json"';
const KEYS = [...GEMS, "logo", "implied", "tiles", ...GEMS.map((key) => `L.${key}`)];
const isHashed = (url) => /\.[0-9a-f]{8}\./.test(url);
let source;

for (const [name, atlas, pages] of [
  ["loose", 'atlas\nby = "group"', KEYS.length],
  ["pct", 'atlas\nkeyed = "merge"', 4],
  ["multiatlas", 'atlas\nkeyed = "merge"\nformat = "phaser"', 4],
]) {
  test(`a Phaser pack of every type keeps its keys (${name})`, async () => {
    const project = game("phaser", PHASER_FILES, `publish.out = "public/packed"\n${chain(atlas, VERSION)}`);
    source ??= await run(project, play, { url: "assets/pack.json", keys: KEYS });
    assert.ok(source.facts.sizes.every((size) => !size.includes("MISSING")));
    const url = `packed/${release(project, "assets/pack.json")}`;
    const got = await run(project, play, { url, keys: KEYS, withRuntime: name !== "loose" });
    keep(`pack-${name}`, Buffer.from(got.picture.split(",")[1], "base64"));
    assert.deepEqual([got.facts, got.pages], [source.facts, pages]);
    assert.ok(got.picture === source.picture, "the pictures differ");
    assert.deepEqual(
      got.requests.filter((each) => !isHashed(each)),
      [],
    );
  });
}

test("a pack keeps its keys in Phaser 3 too", async () => {
  // That version forgets a section's `baseURL`.
  const files = { ...PHASER_FILES, "more.json": PHASER_FILES["more.json"].replace("baseURL", "path") };
  const commands = chain('atlas\nkeyed = "merge"\nformat = "phaser"', VERSION);
  const project = game("phaser", files, `publish.out = "public/packed"\n${commands}`, "phaser3/dist/phaser.min.js");
  const wanted = await run(project, play, { url: "assets/pack.json", keys: KEYS });
  const got = await run(project, play, {
    url: `packed/${release(project, "assets/pack.json")}`,
    keys: KEYS,
    withRuntime: true,
  });
  assert.deepEqual([got.facts, got.pages], [wanted.facts, 4]);
  assert.ok(got.picture === wanted.picture, "the pictures differ");
});

test("with a base URL, all but the page comes from another host", async () => {
  const project = game("phaser", PHASER_FILES, "");
  const cdn = await serve(path.join(project, "cdn"));
  const config = `publish.out = "cdn"\npublish.base-url = "${cdn}"\n${chain('atlas\nkeyed = "merge"', VERSION)}`;
  fs.appendFileSync(path.join(project, "aigrette.toml"), config);
  source ??= await run(project, play, { url: "assets/pack.json", keys: KEYS });
  const got = await run(project, play, {
    url: cdn + release(project, "assets/pack.json"),
    keys: KEYS,
    withRuntime: true,
  });
  assert.ok(got.picture === source.picture, "the pictures differ");
  assert.deepEqual(
    got.requests.filter((each) => !each.startsWith(cdn) || !isHashed(each)),
    [],
  );
});

/** Runs in the page. */
function withLoaderPath(url) {
  return new Promise((resolve) => {
    const scene = {
      preload() {
        this.load.setPath("assets").pack("all", url ? new URL(url, location).href : "pack.json");
      },
      create() {
        resolve({ widths: ["ruby", "opal", "jade", "many"].map((key) => this.textures.getFrame(key)?.realWidth) });
      },
    };
    new Phaser.Game({ type: Phaser.CANVAS, banner: false, scene });
    Aigrette.installPhaser(Phaser);
  });
}

test("a pack may count on the path that the game gives its loader", async () => {
  const pack = {
    all: { files: [...GEMS.map((key) => image(key)), { type: "multiatlas", key: "many", url: "pages/many.json" }] },
  };
  const files = {
    ...PHASER_FILES,
    "pack.json": JSON.stringify(pack),
    "pages/many.json": PHASER_FILES["many.json"].replace("many-0", "pages/many-0"),
  };
  const used = Object.entries(files).filter(([name]) => /^(pack|pages|art)/.test(name));
  const project = game(
    "phaser",
    Object.fromEntries(used),
    `publish.out = "public/packed"\n${chain('atlas\nkeyed = "merge"', VERSION)}`,
  );
  const wanted = await run(project, withLoaderPath);
  const got = await run(project, withLoaderPath, `packed/${release(project, "assets/pack.json")}`);
  assert.deepEqual(
    [wanted.widths, got.widths, got.requests.filter((each) => !isHashed(each))],
    [[21, 22, 23, 9], wanted.widths, []],
  );
});

const PIXI_FILES = {
  "manifest.json": JSON.stringify({
    bundles: [
      { name: "gems", assets: GEMS.map((alias) => ({ alias: [alias, `gem/${alias}`], src: `art/${alias}.png` })) },
      {
        name: "rest",
        assets: { old: "old.json", sky: { src: "sky@{1,2}x.png" }, level: { src: ["./level.json"], data: { own: 1 } } },
      },
    ],
  }),
  ...Object.fromEntries(GEMS.map((key) => [`art/${key}.png`, PHASER_FILES[`art/${key}.png`]])),
  "old.json": JSON.stringify({ frames: { piece: box(2, 2, 11, 11) }, meta: { image: "old.png" } }),
  "old.png": PHASER_FILES["old.png"],
  "sky@1x.png": solid(9, 9, [1, 2, 3]),
  "sky@2x.png": solid(18, 18, [1, 2, 3]),
  "level.json": '{"lives": 3}',
};

/** Runs in the page. */
async function playPixi({ manifest, basePath }) {
  const app = new PIXI.Application();
  await app.init({ width: 300, height: 50, background: "#345", preference: "webgl", preserveDrawingBuffer: true });
  await PIXI.Assets.init({ manifest, basePath, preferences: { preferWorkers: false } });
  await PIXI.Assets.loadBundle(["gems", "rest"]);
  const names = ["ruby", "opal", "gem/jade", "piece", "sky"];
  const sprites = names.map((name, index) =>
    Object.assign(app.stage.addChild(PIXI.Sprite.from(name)), { x: index * 40 }),
  );
  app.render();
  return { facts: [sprites.map(({ width }) => width), PIXI.Assets.get("level")], picture: app.canvas.toDataURL() };
}

test("a Pixi manifest keeps its aliases, also when its images are merged", async () => {
  const commands = chain('atlas\nkeyed = "merge"\nformat = "pixi"', VERSION);
  const project = game("pixi", PIXI_FILES, `publish.out = "public/packed"\n${commands}`);
  const wanted = await run(project, playPixi, { manifest: "manifest.json", basePath: "assets" });
  const got = await run(project, playPixi, { manifest: `packed/${release(project, "assets/manifest.json")}` });
  assert.deepEqual([got.facts, got.requests.length], [wanted.facts, wanted.requests.length - 1]);
  assert.ok(got.picture === wanted.picture, "the pictures differ");
  // A pattern cannot be rewritten, so its files keep their names.
  assert.deepEqual(
    got.requests.filter((each) => !isHashed(each)).map((each) => path.basename(each)),
    ["sky@1x.png"],
  );
});
