import { AnimatedSprite, Application, Assets, NineSliceSprite, Sprite, Text, Texture, TilingSprite } from "pixi.js";
import type { Spritesheet } from "pixi.js";
import manifest from "virtual:aigrette";
import { wholeSheet } from "../aigrette/pixi.mjs";
import type { Animation, Atlas, Frame } from "../public/packed/assets";
import { HEIGHT, Marsh, WATER, WIDTH } from "./marsh";
import { group, key } from "./names";

const texture = (name: Frame): Texture => Assets.get(name);

function animated(atlas: Atlas, name: Animation): AnimatedSprite {
  const textures = wholeSheet(Assets.get<Spritesheet>(atlas)).animations[name];
  return new AnimatedSprite({ textures, animationSpeed: 12 / 60, autoPlay: true });
}

async function main(): Promise<void> {
  const app = new Application();
  await Promise.all([app.init({ width: WIDTH, height: HEIGHT }), Assets.init({ manifest })]);
  await Assets.loadBundle([group("default"), group("egret"), group("fish"), group("marsh"), group("ui")]);
  document.body.append(app.canvas);

  const marsh = new Marsh();
  const hills = new TilingSprite({ texture: texture("marsh/hills"), y: 330, width: WIDTH, height: 150 });
  const water = new TilingSprite({ texture: texture("marsh/water"), y: WATER, width: WIDTH, height: 80 });
  const fish = marsh.fish.map(() => Object.assign(animated("fish", "fish/swim"), { anchor: 0.5 }));
  const egret = animated("egret", "egret/fly");
  const score = new Text({ x: 104, y: 34, style: { fontSize: 32, fontWeight: "bold", fill: "#fff3df" } });
  app.stage.addChild(
    new Sprite({ texture: Assets.get(key("image", "sky")), width: WIDTH, height: HEIGHT }),
    new Sprite({ texture: texture("marsh/sun"), x: 700, y: 320, anchor: 0.5 }),
    hills,
    ...fish,
    water,
    egret,
    new NineSliceSprite({ texture: texture("ui/panel"), x: 16, y: 16, width: 160, height: 72 }),
    new Sprite({ texture: texture("ui/fish"), x: 62, y: 52, anchor: 0.5 }),
    score,
  );

  Object.assign(app.stage, { eventMode: "static", hitArea: app.screen });
  const aim = ({ global: { x, y } }: { global: { x: number; y: number } }): void => void (marsh.goal = { x, y });
  app.stage.on("pointermove", aim).on("pointerdown", aim);
  app.ticker.add(({ deltaMS }) => {
    marsh.step(deltaMS / 1000);
    [hills.tilePosition.x, water.tilePosition.x] = [-marsh.distance * 0.2, -marsh.distance];
    fish.forEach((sprite, index) => sprite.position.copyFrom(marsh.fish[index]));
    egret.position.copyFrom(marsh.beak);
    score.text = marsh.score;
    app.canvas.ariaLabel = `${marsh.score} fish caught`;
  });
}

// A module that waits at its top level would hold up the parts of Pixi that the bundler splits off.
void main();
