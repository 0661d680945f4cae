// Aseprite and SVG files in running games: they show, play at their pace, and swap when they are saved.
/* global Phaser, PIXI, world */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pageWith, runtime } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open, shows, visit, watch } from "./harness.mjs";
import { BLUE, GREEN, RED, YELLOW } from "./live.mjs";
import { aseprite, repainted, square, svg } from "./working-files.mjs";

const library = (name) => fs.readFileSync(path.join(ROOT, "node_modules", name));

/** Serves a project and opens it. `loads` counts how often the page has loaded. */
async function watched(project, profile) {
  const { url, rebuilt } = await watch(project, "--profile", profile);
  const game = { loads: 0, save: (name, bytes) => (fs.writeFileSync(path.join(project, name), bytes), rebuilt()) };
  return Object.assign(game, await visit(url, async (page) => void page.on("load", () => game.loads++)));
}

for (const profile of ["build", "publish"]) {
  test(`the template shows a saved Aseprite file and a saved SVG with no reload (${profile})`, async () => {
    const project = folderWith();
    aigrette("init", project);
    const game = await watched(project, profile);
    const { page, save } = game;
    await page.waitForFunction(() => typeof world === "object" && world.time > 0);
    await page.evaluate(() => (world.best = 77));
    await shows(page, [700, 310, [255, 240, 196]]);
    assert.deepEqual(await page.evaluate(() => Aigrette.getAnimation("marsh.sparkle/burst").durations), [70, 90, 110, 130]);

    const sun = fs.readFileSync(path.join(project, "resource/marsh/sun.svg"), "utf8");
    await save("resource/marsh/sun.svg", sun.replace("#fff0c4", "#0000ff"));
    await shows(page, [700, 310, BLUE]);
    await save("resource/marsh/egret.aseprite", repainted(fs.readFileSync(path.join(project, "resource/marsh/egret.aseprite")), GREEN));
    await shows(page, [250, 290, GREEN], [700, 310, BLUE]);
    keep(`import-${profile}-repainted`, await page.screenshot());
    assert.deepEqual([game.loads, await page.evaluate(() => world.best), game.faults], [1, 77, []]);
  });
}

/** Runs in the page. The first frame hangs from its pivot, and `timing` is how the engine plays the tag. */
function phaserGame(isMerged) {
  const key = (name) => (isMerged ? ["art", name] : [`art/${name}`]);
  function preload() {
    this.load.pack("assets", "assets/pack.json");
  }
  function create() {
    this.add.image(10, 10, ...key("hero_0"));
    this.add.image(100, 0, ...key("ok")).setOrigin(0);
    const { anims } = this.add.sprite(200, 0, ...key("hero_0")).play("art/hero/go");
    const timing = [];
    // Time passes one millisecond at a time, until the animation ends.
    for (let now = 0; anims.isPlaying && now < 5000; now++) {
      if (timing.at(-1)?.frame !== anims.currentFrame.index) timing.push({ frame: anims.currentFrame.index, time: 0 });
      timing.at(-1).time++;
      anims.update(now, 1);
    }
    window.timing = timing.map(({ time }) => time);
  }
  Aigrette.installPhaser(Phaser);
  new Phaser.Game({ type: Phaser.WEBGL, width: 300, height: 100, backgroundColor: "#fff", banner: false, scene: { preload, create } });
}

/** Runs in the page: the same in Pixi, where only an atlas has pivots and animations. */
async function pixiGame(isMerged) {
  const app = new PIXI.Application();
  await app.init({ width: 300, height: 100, background: "#fff" });
  await PIXI.Assets.init({ manifest: "assets/manifest.json" });
  await PIXI.Assets.loadBundle("art");
  document.body.append(app.canvas);
  const sprite = (name, x, y) => new PIXI.Sprite({ texture: PIXI.Assets.get(isMerged ? name : `art/${name}`), x, y });
  app.stage.addChild(sprite("hero_0", 10, 10), sprite("ok", 100, 0));
  if (!isMerged) return;
  const animated = new PIXI.AnimatedSprite({ ...Aigrette.timedAnimation(PIXI.Assets.get("art"), "hero/go"), autoUpdate: false });
  const timing = [];
  animated.play();
  for (let now = 0; animated.playing && now < 5000; now++) {
    timing[animated.currentFrame] = (timing[animated.currentFrame] ?? 0) + 1;
    animated.update({ deltaTime: 60 / 1000 });
  }
  window.timing = timing;
}

const ENGINES = {
  "Phaser 3": { file: "phaser3/dist/phaser.min.js", ours: "phaser.js", game: phaserGame, format: "phaser", manifest: "phaser-pack" },
  "Phaser 4": { file: "phaser/dist/phaser.min.js", ours: "phaser.js", game: phaserGame, format: "pct", manifest: "phaser-pack" },
  Pixi: { file: "pixi.js/dist/pixi.min.js", ours: "pixi.js", game: pixiGame, format: "pixi", manifest: "pixi-manifest" },
};
for (const [name, { file, ours, game: start, format, manifest }] of Object.entries(ENGINES)) {
  for (const isMerged of [false, true]) {
    test(`${name} plays and swaps imported ${isMerged ? "frames" : "loose images"}`, async () => {
      const hero = (colour, duration = 50) => aseprite(20, 20, [[colour, duration], [BLUE, 200]]);
      const atlas = isMerged ? [`atlas\nformat = "${format}"\neffort = "fast"`] : [];
      const project = folderWith({
        ...runtime(ours),
        "engine.js": library(file),
        "index.html": pageWith(["engine.js", ours], `(${start})(${isMerged})`),
        "assets/art/hero.aseprite": hero(RED),
        "assets/art/ok.svg": square(20, BLUE),
        "aigrette.toml": chain("import", "scan", ...atlas, manifest, "version"),
      });
      const game = await watched(project, "publish");
      const { page, save } = game;
      const playsFor = async (...wanted) => {
        const isNear = (wanted) => window.timing?.length === wanted.length && wanted.every((time, at) => Math.abs(window.timing[at] - time) <= 1);
        await page.waitForFunction(isNear, wanted).catch(async () => assert.deepEqual(await page.evaluate(() => window.timing), wanted));
      };
      const hasAnimations = isMerged || name !== "Pixi";
      await shows(page, [8, 8, [255, 255, 255]], [27, 27, RED], [105, 5, BLUE]);
      if (hasAnimations) await playsFor(50, 200, 50, 200);

      await save("assets/art/hero.aseprite", hero(GREEN));
      await shows(page, [8, 8, [255, 255, 255]], [27, 27, GREEN], [105, 5, BLUE]);
      await save("assets/art/ok.svg", square(30, YELLOW));
      await shows(page, [27, 27, GREEN], [127, 27, YELLOW]);
      assert.deepEqual([game.loads, game.faults], [1, []]);

      await save("assets/art/hero.aseprite", hero(GREEN, 80));
      if (hasAnimations) await playsFor(80, 200, 80, 200);
    });
  }
}

test("an SVG looks at each scale as Chromium draws it", async () => {
  const drawing = svg(
    64,
    48,
    `<style>.ring { fill: none; stroke: #234; stroke-width: 3; stroke-dasharray: 9 3 }</style>
    <linearGradient id="sky"><stop stop-color="#f80"/><stop offset="1" stop-color="#08f" stop-opacity="0.4"/></linearGradient>
    <filter id="soft"><feGaussianBlur stdDeviation="1.5"/></filter><clipPath id="half"><rect width="40" height="48"/></clipPath>
    <rect x="2" y="2" width="60" height="44" rx="9" fill="url(#sky)"/><circle class="ring" cx="32" cy="24" r="16" clip-path="url(#half)"/>
    <path d="M40 8l16 4-8 14z" fill="#fff" filter="url(#soft)"/><path d="M6 40Q30 20 58 40" stroke="#000" stroke-width="0.5" fill="none"/>`,
  );
  const project = folderWith({ "assets/a.svg": drawing, "aigrette.toml": chain("import", "scan", "variants\nscales = [1, 4]", "pixi-manifest") });
  aigrette("publish", project);
  fs.writeFileSync(path.join(project, "index.html"), "");
  const { page } = await open(project);
  const differences = await page.evaluate(async (svgUrl) => {
    const pixels = async (src, scale) => {
      const [image, context] = [Object.assign(new Image(), { src }), new OffscreenCanvas(64 * scale, 48 * scale).getContext("2d")];
      await image.decode();
      context.fillStyle = "#888";
      context.fillRect(0, 0, 64 * scale, 48 * scale);
      context.drawImage(image, 0, 0, 64 * scale, 48 * scale);
      return context.getImageData(0, 0, 64 * scale, 48 * scale).data;
    };
    const difference = async (name, scale) => {
      const [ours, theirs] = [await pixels(`dist/publish/assets/${name}`, scale), await pixels(svgUrl, scale)];
      return ours.reduce((sum, sample, at) => sum + Math.abs(sample - theirs[at]), 0) / ours.length;
    };
    return { plain: await difference("a.png", 1), large: await difference("a@4x.png", 4), resized: await difference("a.png", 4) };
  }, `data:image/svg+xml,${encodeURIComponent(drawing)}`);
  assert.ok(differences.plain < 1.5 && differences.large < 0.6 && differences.resized > 3 * differences.large, JSON.stringify(differences));
});
