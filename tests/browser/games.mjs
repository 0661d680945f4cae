// Small games that have no manifest, one for each way in which a game can name its files.
import fs from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import { pageWith, painted, png, solid } from "./art.mjs";
import { ROOT } from "./harness.mjs";
import { wav } from "./sounds.mjs";

export const RED = [200, 30, 30];
/** A place on the screen that has that colour. */
export const SHOWN = [10, 10];

const module = (file) => fs.readFileSync(path.join(ROOT, "node_modules", file));
const noise = (x, y) => crc32(`${x * x + y},${y * y * y}`) % 11;
const painting = painted(96, 96, (x, y) => [(x % 8 < 3 ? 180 : 60) + noise(x, y), 20 + 2 * y + noise(y, x), (x % 8 < 3 ? 40 : 190) + noise(x, x + y), 255]);
const art = { "art/red.png": solid(48, 48, RED), "art/hero.png": png(40, 48, [3, 5, 7, 2], 1) };
const frames = { walk: { frame: { x: 0, y: 0, w: 20, h: 24 } }, jump: { frame: { x: 20, y: 24, w: 20, h: 24 } } };
const atlas = { "art/sheet.json": JSON.stringify({ frames, meta: { image: "sheet.png", scale: "1" } }, null, 2), "art/sheet.png": png(40, 48, [0, 0, 0, 0], 4) };
const sound = { "sfx/hit.wav": wav(44100, 22050, 440) };

const CANVAS = `
  const context = document.body.appendChild(Object.assign(document.createElement("canvas"), { width: 400 })).getContext("2d");
  window.loaded = 0;
  const draw = (picture, x) => { context.drawImage(picture, x, 0); loaded++; };`;

export const GAMES = {
  "whole URLs": {
    isComputed: false,
    files: {
      ...art,
      ...sound,
      "level.json": '{ "x": 60 }',
      "index.html": pageWith(["main.js"], ""),
      "main.js": `${CANVAS}
        const red = new Image(), hero = new Image();
        red.onload = () => draw(red, 0);
        red.src = "art/red.png";
        hero.onload = () => fetch("level.json").then((found) => found.json()).then(({ x }) => draw(hero, x));
        hero.src = "art/hero.png";
        new Audio("sfx/hit.wav").load();`,
    },
  },
  "from HTML and CSS in a subfolder": {
    isComputed: false,
    files: {
      ...art,
      "play/index.html": '<!doctype html><link rel="stylesheet" href="style.css"><img src="../art/red.png"><div></div>',
      "play/style.css": "div { height: 48px; background: url(../art/hero.png); animation: slide 9s linear } @keyframes slide { to { margin: 300px } }",
    },
  },
  "computed paths": {
    isComputed: true,
    files: {
      ...art,
      ...sound,
      "art/sky.png": painting,
      "art/far away.png": painting,
      "sfx/jump.wav": wav(22050, 9000, 300),
      "index.html": pageWith(["main.js"], ""),
      "main.js": `${CANVAS}
        const picture = (name) => "art/" + name + ".png", noise = (name) => "sfx/" + name + ".wav?v=2";
        ["red", "sky", "hero"].forEach((name, index) => {
          const image = new Image();
          image.onload = () => draw(image, index * 100);
          index === 2 ? image.setAttribute("src", picture(name)) : (image.src = picture(name));
        });
        fetch(picture("far away")).then((found) => found.blob()).then(createImageBitmap).then((image) => draw(image, 300));
        new Audio(noise("hit")).addEventListener("canplaythrough", () => loaded++, { once: true });
        const request = new XMLHttpRequest();
        request.open("GET", noise("jump"));
        request.responseType = "arraybuffer";
        request.onload = () => new AudioContext().decodeAudioData(request.response).then(() => loaded++);
        request.send();`,
    },
  },
  "with Phaser's loader and its path": {
    isComputed: true,
    files: {
      ...art,
      ...atlas,
      ...sound,
      "phaser.js": module("phaser3/dist/phaser.min.js"),
      "index.html": pageWith(["phaser.js", "main.js"], ""),
      "main.js": `new Phaser.Game({ type: Phaser.CANVAS, width: 300, height: 100, scene: {
        preload() {
          this.load.audio("hit", "sfx/hit.wav").setPath("art").image("red").image("hero", "hero.png").atlas("sheet", "sheet.png", "sheet.json");
        },
        create() {
          this.add.image(24, 24, "red");
          this.add.image(200, 24, "sheet", "jump");
          this.tweens.add({ targets: this.add.image(Math.random() * 100, 70, "hero"), x: 300, duration: 5000 });
          this.sound.play("hit");
        },
      } });`,
    },
  },
  "an atlas in Pixi's workers": {
    isComputed: true,
    files: {
      ...art,
      ...atlas,
      "pixi.js": module("pixi.js/dist/pixi.min.js"),
      "index.html": pageWith(["pixi.js", "main.js"], ""),
      "main.js": `(async () => {
        const app = new PIXI.Application();
        await app.init({ width: 300, height: 100 });
        document.body.append(app.canvas);
        await PIXI.Assets.load(["art/red.png", "art/hero.png", "art/sheet.json"]);
        ["art/red.png", "art/hero.png", "jump"].forEach((key, index) => (app.stage.addChild(PIXI.Sprite.from(key)).x = index * 60));
      })();`,
    },
  },
};
