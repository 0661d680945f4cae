import Phaser from "phaser";
import packUrl from "virtual:aigrette";
import { installPhaser } from "../aigrette/phaser.mjs";
import { HEIGHT, Marsh, WATER, WIDTH } from "./marsh";
import { animation, frame, key } from "./names";

// PCT has no fields for pivots and nine-slice borders, so the pack has them, and this applies them.
installPhaser(Phaser);

class Fishing extends Phaser.Scene {
  preload(): void {
    // With `group("ui")` as a third argument it would load that group alone.
    this.load.pack("assets", packUrl);
  }

  create(): void {
    const marsh = new Marsh();
    this.add.image(0, 0, key("image", "sky")).setOrigin(0).setDisplaySize(WIDTH, HEIGHT);
    this.add.image(700, 320, ...frame("marsh", "sun"));
    const hills = this.add.tileSprite(0, 330, WIDTH, 150, ...frame("marsh", "hills")).setOrigin(0);
    const fish = marsh.fish.map(() => this.add.sprite(0, 0, key("atlas", "fish")).play(animation("fish/swim")));
    const water = this.add.tileSprite(0, WATER, WIDTH, 80, ...frame("marsh", "water")).setOrigin(0);
    const egret = this.add.sprite(0, 0, key("atlas", "egret")).play(animation("egret/fly"));
    this.add.nineslice(96, 52, ...frame("ui", "panel"), 160, 72);
    this.add.image(62, 52, ...frame("ui", "fish"));
    const score = this.add.text(104, 52, "0", { font: "bold 32px sans-serif", color: "#fff3df" }).setOrigin(0, 0.5);

    const aim = ({ x, y }: Phaser.Input.Pointer): void => void (marsh.goal = { x, y });
    this.input.on("pointermove", aim).on("pointerdown", aim);
    this.events.on("update", (_time: number, milliseconds: number) => {
      if (marsh.step(Math.min(milliseconds / 1000, 0.1))) this.sound.play(key("sound", "sfx/catch"));
      [hills.tilePositionX, water.tilePositionX] = [marsh.distance * 0.2, marsh.distance];
      fish.forEach((sprite, index) => sprite.copyPosition(marsh.fish[index]));
      egret.copyPosition(marsh.beak);
      score.text = String(marsh.score);
      this.game.canvas.ariaLabel = `${marsh.score} fish caught`;
    });
  }
}

new Phaser.Game({ width: WIDTH, height: HEIGHT, scene: Fishing, banner: false });
