// `aigrette watch --serve`, as an artist has it: a game is running, and files are saved.
/* global Phaser, world */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith, painted, runtime, solid } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, shows } from "./harness.mjs";
import { BLUE, GREEN, RED, YELLOW, running } from "./live.mjs";

const [PHASER, PHASER_3] = ["phaser", "phaser3"].map((name) =>
  fs.readFileSync(path.join(ROOT, "node_modules", name, "dist/phaser.min.js")),
);
const ART = {
  "resource/ui/a.png": solid(20, 20, RED),
  "resource/ui/b.png": solid(24, 24, BLUE),
  "resource/later/c.png": solid(10, 10, RED),
  "resource/sky.png": solid(20, 20, RED),
};

for (const profile of ["build", "publish"]) {
  test(`the template shows a repaint with its state kept, and finds a new PNG (${profile})`, async () => {
    const project = folderWith();
    aigrette("init", project);
    const { page, faults, save, reloads, isSamePage } = await running(project, "--profile", profile);
    await page.waitForFunction(() => typeof world === "object" && world.time > 0);
    await page.evaluate(() => (world.best = 77));
    await save("resource/ui/btn_play.xcf", "gimp xcf");
    await save("resource/ui/btn_play.png", solid(200, 80, GREEN));
    await shows(page, [480, 280, GREEN]);
    keep(`live-${profile}-repainted`, await page.screenshot());
    await isSamePage();
    assert.equal(await page.evaluate(() => world.best), 77);
    assert.deepEqual(faults, []);

    await save("resource/items/key.png", solid(7, 9, YELLOW));
    await reloads();
    await page.waitForFunction(() => typeof world === "object" && world.time > 0);
    assert.equal(await page.evaluate(() => Aigrette.getAsset("items.key").height), 9);
  });
}

/** Runs in the page: a game that asks for its pictures once, and keeps them. */
async function canvasGame() {
  await Aigrette.loadConfig("resource/default.res.json");
  await Promise.all([Aigrette.loadGroup("ui"), Aigrette.loadAsset("sky")]);
  const [a, sky, frame] = [Aigrette.getAsset("ui.a"), Aigrette.getAsset("sky"), Aigrette.getFrame("ui.b")];
  const context = document.body.appendChild(document.createElement("canvas")).getContext("2d");
  (function draw() {
    context.clearRect(0, 0, 300, 150);
    context.drawImage(a, 0, 0);
    context.drawImage(sky, 50, 0);
    context.drawImage(frame.page, frame.x, frame.y, frame.width, frame.height, 100, 0, frame.width, frame.height);
    if (window.late) context.drawImage(window.late, 150, 0);
    requestAnimationFrame(draw);
  })();
}

/** Runs in the page: the same in Phaser, with the images in a container. */
function phaserGame(renderer, merged) {
  const key = (name) => (merged ? [name.split(".")[0], name] : [name]);
  function preload() {
    this.load.pack("assets", window.packUrl, "ui");
    this.load.pack("rest", window.packUrl, "ungrouped");
  }
  function create() {
    const images = [
      this.add.image(0, 0, ...key("ui.a")),
      this.add.image(50, 0, "sky"),
      this.add.image(100, 0, ...key("ui.b")),
    ];
    this.add.container(
      0,
      0,
      [...images, this.add.tileSprite(200, 0, 60, 60, "sky")].map((image) => image.setOrigin(0)),
    );
    window.width = () => images[0].width;
    window.loadLate = () => {
      this.load.pack("late", window.packUrl, "later");
      this.load.once("complete", () => this.add.image(150, 0, ...key("later.c")).setOrigin(0)).start();
    };
  }
  new Phaser.Game({
    type: Phaser[renderer],
    width: 300,
    height: 150,
    backgroundColor: "#fff",
    banner: false,
    scene: { preload, create },
  });
}

/** Repaints and resizes the images of either game. */
async function repaints(files, commands, loadLate) {
  const game = await running(
    folderWith({ ...ART, ...files, "aigrette.toml": chain(...commands) }),
    "--profile",
    "publish",
  );
  const { page, save } = game;
  await shows(page, [5, 5, RED], [55, 5, RED], [105, 5, BLUE]);
  await save("resource/ui/a.png", solid(20, 20, GREEN));
  await shows(page, [5, 5, GREEN], [55, 5, RED], [105, 5, BLUE]);
  await save("resource/sky.png", solid(30, 30, YELLOW));
  await shows(page, [5, 5, GREEN], [77, 27, YELLOW]);
  await save("resource/ui/a.png", solid(40, 40, YELLOW));
  await shows(page, [37, 37, YELLOW], [102, 2, BLUE], [121, 21, BLUE]);
  await save("resource/later/c.png", solid(10, 10, GREEN));
  await save("resource/ui/b.png", solid(24, 24, RED));
  await shows(page, [37, 37, YELLOW], [105, 5, RED]);
  await page.evaluate(loadLate);
  await shows(page, [155, 5, GREEN]);
  await game.isSamePage();
  assert.deepEqual(game.faults, []);
  return page;
}

const ATLAS = (options) => `atlas\neffort = "fast"\n${options}`;
const CANVAS_CHAINS = {
  "loose files": [],
  "hashed loose files": ["version"],
  "pct, unhashed, with a page for each frame": [ATLAS("max-size = 44"), "groups"],
  "hashed pct": [ATLAS(""), "groups", "version"],
  "hashed sheets between which frames move": [ATLAS('format = "egret"\nmax-size = 44'), "groups", "version"],
};
for (const [name, commands] of Object.entries(CANVAS_CHAINS)) {
  test(`our runtime swaps images: ${name}`, async () => {
    const files = {
      ...runtime("pct.js", "assets.js"),
      "index.html": pageWith(["pct.js", "assets.js"], `(${canvasGame})()`),
    };
    await repaints(
      files,
      ["scan", ...commands],
      async () => void (window.late = await Aigrette.loadAsset("later.c")),
    );
  });
}

const PHASER_GAMES = [
  [4, "WEBGL"],
  [4, "WEBGL", "pct"],
  [4, "WEBGL", "json"],
  [4, "CANVAS"],
  [4, "CANVAS", "pct"],
  [3, "WEBGL"],
  [3, "WEBGL", "json"],
  [3, "WEBGL", "phaser", "max-size = 44"],
  [3, "CANVAS"],
  [3, "CANVAS", "phaser"],
];
for (const [major, renderer, format, options = ""] of PHASER_GAMES) {
  test(`Phaser ${major}'s ${renderer} renderer swaps ${format ?? "loose"} images`, async () => {
    const code = `window.packUrl = "resource/pack.json"; (${phaserGame})("${renderer}", ${Boolean(format)})`;
    const files = { "phaser.js": major === 3 ? PHASER_3 : PHASER, "index.html": pageWith(["phaser.js"], code) };
    const atlas = format ? [ATLAS(`format = "${format}"\n${options}`), "groups"] : [];
    const page = await repaints(files, ["scan", ...atlas, "phaser-pack", ...(format ? ["version"] : [])], () =>
      window.loadLate(),
    );
    await shows(page, [255, 55, YELLOW]);
    assert.equal(await page.evaluate(() => window.width()), 40);
  });
}

/** Runs in the page: an image, the second tile of a tileset, and the second frame of a sprite sheet. */
function gridGame(renderer) {
  function preload() {
    this.load.image("sky", "sky.png").image("tiles", "tiles.png").spritesheet("hero", "hero.png", { frameWidth: 16 });
  }
  function create() {
    this.add.image(0, 0, "sky").setOrigin(0);
    const map = this.make.tilemap({ data: [[1, 0]], tileWidth: 16, tileHeight: 16 });
    const layer = map.createLayer(0, map.addTilesetImage("tiles"), 100, 0);
    this.add.sprite(200, 0, "hero", 1).setOrigin(0);
    window.showThird = () => {
      layer.getTileAt(1, 0).index = 2;
      this.add.sprite(216, 0, "hero", 2).setOrigin(0);
    };
  }
  const config = { type: Phaser[renderer], width: 300, height: 100, mipmapFilter: "LINEAR_MIPMAP_LINEAR", banner: false };
  new Phaser.Game({ ...config, scene: { preload, create } });
}

/** An image of 16×16 cells, from rows of colours. */
const cells = (...rows) => painted(rows[0].length, rows.length, (x, y) => [...rows[y][x], 255], 16);

for (const [major, renderer] of [[4, "WEBGL"], [3, "WEBGL"], [3, "CANVAS"]]) {
  test(`Phaser ${major} cuts a tileset and a sprite sheet again when they get another size (${renderer})`, async () => {
    const { page, save, faults, reloads, isSamePage } = await running(
      folderWith({
        "sky.png": solid(32, 32, RED),
        "tiles.png": cells([RED, BLUE]),
        "hero.png": cells([RED, GREEN]),
        "phaser.js": major === 3 ? PHASER_3 : PHASER,
        "index.html": pageWith(["phaser.js"], `(${gridGame})("${renderer}")`),
        "aigrette.toml": "",
      }),
    );
    await shows(page, [5, 5, RED], [105, 5, BLUE], [205, 5, GREEN]);
    // The image is no longer a power of two, so WebGL cannot have mipmaps for it.
    await save("sky.png", solid(40, 30, GREEN));
    await save("tiles.png", cells([RED, YELLOW]));
    await save("hero.png", cells([RED, BLUE]));
    await shows(page, [37, 5, GREEN], [105, 5, YELLOW], [205, 5, BLUE]);
    await save("tiles.png", cells([RED], [GREEN], [BLUE]));
    await save("hero.png", cells([BLUE], [YELLOW], [RED]));
    await shows(page, [105, 5, GREEN], [205, 5, YELLOW]);
    await isSamePage();
    await page.evaluate(() => window.showThird());
    await shows(page, [121, 5, BLUE], [221, 5, RED]);
    assert.deepEqual(faults, []);
    // A sprite may still show the frame that is gone.
    await save("hero.png", cells([BLUE, GREEN]));
    await reloads();
    await shows(page, [205, 5, GREEN]);
  });
}

test("a script reloads the page, and so does an image that the game loaded by itself", async () => {
  const code = `const image = Object.assign(new Image(), { src: "resource/sky.png" });
    Aigrette.loadConfig("resource/default.res.json");
    image.onload = () => document.querySelector("canvas").getContext("2d").drawImage(image, 0, 0);`;
  const html =
    pageWith(["assets.js", "a.js"], code) +
    '<img src="resource/ui/a.png" style="position: fixed; left: 50px; top: 0"><canvas></canvas>';
  const { page, save, reloads, isSamePage } = await running(
    folderWith({
      ...ART,
      ...runtime("assets.js"),
      "a.js": "",
      "index.html": html,
      "aigrette.toml": "build.commands = [{ use = 'scan' }]",
    }),
  );
  await save("resource/ui/a.png", solid(20, 20, GREEN));
  await shows(page, [5, 5, RED], [55, 5, GREEN]);
  await isSamePage();
  await save("resource/sky.png", solid(20, 20, BLUE));
  await reloads();
  await shows(page, [5, 5, BLUE]);
  await save("a.js", "window.edited = true");
  await page.waitForFunction(() => window.edited);
});

test("frames that no manifest names are swapped, and what loads during a swap stays loaded", async () => {
  const resources = [
    { name: "sheet", type: "sheet", url: "sheet.json" },
    { name: "late", type: "image", url: "later/c.png" },
  ];
  const code = `Aigrette.loadConfig("resource/default.res.json").then(async () => {
    window.frame = (await Aigrette.loadAsset("sheet")).get("x");
  })`;
  const project = folderWith({
    ...ART,
    ...runtime("assets.js"),
    "resource/sheet.json": JSON.stringify({ file: "sky.png", frames: { x: { x: 0, y: 0, w: 5, h: 5 } } }),
    "resource/default.res.json": JSON.stringify({ resources }),
    "index.html": pageWith(["assets.js"], code),
    "aigrette.toml": "",
  });
  const { page, save, isSamePage } = await running(project);
  await page.waitForFunction(() => window.frame);
  await page.route("**/sky.png?*", async (route) => {
    await page.evaluate(() => Aigrette.loadAsset("late").then(() => {}));
    await route.continue();
  });
  // One rebuild takes both, since the first file is still open.
  const late = fs.openSync(path.join(project, "resource/later/c.png"), "w");
  fs.writeSync(late, solid(11, 11, GREEN));
  const rebuilt = save("resource/sky.png", solid(33, 33, GREEN));
  fs.closeSync(late);
  await rebuilt;
  await page.waitForFunction(() => window.frame.page.naturalWidth === 33);
  assert.equal(await page.evaluate(() => Aigrette.getAsset("late").width), 11);
  await isSamePage();
});

test("an error shows as an overlay whose text stays text, and goes with the next good save", async () => {
  const project = folderWith();
  aigrette("init", project);
  const { page, save, isSamePage } = await running(project);
  const name = `resource/ui/<img src=x onerror="window.mark=false">&amp;.png`;
  await save(name, solid(20, 20, RED).subarray(0, 60));
  const alert = page.locator("aigrette-overlay [role=alert]");
  await alert.waitFor();
  assert.ok((await alert.textContent()).includes(`${name}the image is broken`));
  assert.equal(await alert.locator("img").count(), 0);
  keep("live-error", await page.screenshot());
  fs.rmSync(path.join(project, name));
  await alert.waitFor({ state: "detached" });
  await isSamePage();
});

test("when the first build fails, the page says why, and then becomes the game", async () => {
  const files = {
    ...ART,
    "resource/ui/a.png": "broken",
    "index.html": "<p id=game>",
    "aigrette.toml": chain("scan", "atlas"),
  };
  const { page, save } = await running(folderWith(files), "--profile", "publish");
  await page.getByText("resource/ui/a.png").waitFor();
  await save("resource/ui/a.png", solid(20, 20, RED));
  await page.locator("#game").waitFor({ state: "attached" });
});
