/* global Phaser */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { NAMES, artFiles, pageWith } from "./art.mjs";
import { ROOT, aigrette, chain, folderWith, keep, open } from "./harness.mjs";

const PHASER = fs.readFileSync(path.join(ROOT, "node_modules/phaser/dist/phaser.min.js"));

/** Runs in the page: loads the pack with stock Phaser, and draws each image by its centre in a grid. */
function draw({ names, renderer, section }) {
  return new Promise((resolve) => {
    function create() {
      const sizes = names.map((name, index) => {
        const atlas = this.textures.getTextureKeys().find((key) => this.textures.get(key).has(name));
        const image = this.add.image(32 + (index % 8) * 64, 32 + Math.floor(index / 8) * 64, atlas ?? name, atlas && name);
        image.setDisplayOrigin(image.width >> 1, image.height >> 1);
        return image.texture.key === "__MISSING" ? "missing" : `${image.width}×${image.height}`;
      });
      const others = [this.cache.json.get("level"), this.cache.audio.exists("flap")];
      const textures = new Set(this.children.list.map((image) => image.texture)).size;
      this.game.renderer.snapshot((image) => resolve({ sizes, others, textures, picture: image.src }));
    }
    function preload() {
      this.load.pack("assets", window.packUrl, section);
    }
    const config = { type: Phaser[renderer], width: 512, height: 256, backgroundColor: "#345", banner: false };
    new Phaser.Game({ ...config, scene: { preload, create } });
  });
}

async function drawn(commands, renderer, section) {
  const page = pageWith(["phaser.js"], 'window.packUrl = "resource/pack.json";');
  const project = folderWith({ ...artFiles(), "phaser.js": PHASER, "index.html": page, "aigrette.toml": chain(...commands) });
  aigrette("publish", project, "--strict");
  const opened = await open(path.join(project, "dist/publish"));
  const result = await opened.page.evaluate(draw, { names: NAMES, renderer, section });
  assert.deepEqual(opened.faults, []);
  await opened.page.close();
  return result;
}

for (const renderer of ["WEBGL", "CANVAS"]) {
  let loose;
  for (const [format, section] of [["pct"], ["pct", "all"], ["json"], ["egret"]]) {
    test(`Phaser's ${renderer} renderer draws ${format} frames as the loose images (${section ?? "whole pack"})`, async () => {
      loose ??= await drawn(["phaser-pack"], renderer);
      assert.ok(!loose.sizes.includes("missing") && loose.textures === NAMES.length);
      const atlas = `atlas\nformat = "${format}"\nmax-size = 128`;
      const merged = await drawn([atlas, "groups", "phaser-pack", "version"], renderer, section);
      keep(`phaser-${renderer}-${format}`, Buffer.from(merged.picture.split(",")[1], "base64"));
      assert.deepEqual(merged.sizes, loose.sizes);
      assert.deepEqual(merged.others, [{ lives: 3 }, true]);
      assert.ok(merged.textures < 8, "the images were merged");
      assert.ok(merged.picture === loose.picture, "the pictures differ");
    });
  }
}
