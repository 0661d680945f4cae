// Draws the world. It asks for pictures by name, and never knows whether they are loose or in an atlas.
/* global Aigrette, World */
/* exported Painter */

class Painter {
  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  /** @param {number} share How much is loaded, from 0 to 1. */
  loading(share) {
    this.context.fillStyle = "#1b1a38";
    this.context.fillRect(0, 0, World.WIDTH, World.HEIGHT);
    this.sprite("ui.logo", 480, 220);
    this.nineSlice("ui.bar_track", 300, 320, 360, 28);
    this.nineSlice("ui.bar_fill", 300, 320, 28 + Math.round(332 * share), 28);
  }

  /** @param {World} world */
  world(world) {
    this.context.drawImage(Aigrette.getAsset("sky"), 0, 0, World.WIDTH, World.HEIGHT);
    this.sprite("marsh.sun", 700, 340);
    this.strip("marsh.clouds", 40, world.distance * 0.06);
    this.strip("marsh.hills", 330, world.distance * 0.15);
    this.strip("marsh.trees", 370, world.distance * 0.35);
    for (const gate of world.gates) {
      this.sprite("marsh.willow", gate.x, gate.gapTop - 130);
      this.sprite("marsh.reeds", gate.x, gate.gapBottom + 130);
      const fish = `marsh.fish_${Math.floor(world.distance / 24) % 4}`;
      if (!gate.caught) this.sprite(fish, gate.x + World.FISH_OFFSET, gate.fishY, 0.3 * Math.sin(gate.x / 40));
    }
    const egret = world.phase === "over" ? "marsh.egret_1" : this.frameAt("marsh.egret", world.time);
    const tilt = world.phase === "flying" ? Math.min(world.fall / 1400, 0.5) : 0;
    this.sprite(egret, World.BIRD_X, world.y, tilt);
    this.strip("marsh.water", World.WATER - 10, world.distance);
    for (const { x, y, age } of world.sparkles) this.sprite(this.frameAt("marsh.sparkle/burst", age), x, y);
    this.overlay(world);
  }

  /** @param {World} world */
  overlay({ phase, score, best }) {
    if (phase === "title") {
      this.sprite("ui.logo", 480, 130);
      this.sprite("ui.btn_play", 480, 280);
      this.text("Tap or press Space to flap", 352);
    } else if (phase === "flying") {
      this.sprite("ui.fish", 46, 44);
      this.number(score, 80, 44);
    } else {
      this.nineSlice("ui.panel", 330, 130, 300, 220);
      this.text("Fish caught", 178);
      this.number(score, 480 - 16 * String(score).length, 222);
      this.text(`Best: ${best}`, 282);
      this.sprite("ui.btn_play", 480, 350);
    }
  }

  /** @type {(animation: string, seconds: number) => string} The picture to show, by the durations set in Aseprite. */
  frameAt(animation, seconds) {
    const { frames, repeat, frameRate, durations = frames.map(() => 1000 / frameRate) } = Aigrette.getAnimation(animation);
    const length = durations.reduce((sum, duration) => sum + duration);
    const hasEnded = repeat >= 0 && seconds * 1000 >= length * (repeat + 1);
    let left = hasEnded ? Infinity : (seconds * 1000) % length;
    return frames.find((_, index) => (left -= durations[index]) < 0) ?? frames[frames.length - 1];
  }

  /** @type {(name: string, x: number, y: number, angle?: number) => void} Draws a picture around its centre. */
  sprite(name, x, y, angle = 0) {
    const picture = Aigrette.getAsset(name);
    this.context.save();
    this.context.translate(Math.round(x), Math.round(y));
    this.context.rotate(angle);
    this.context.drawImage(picture, -picture.width / 2, -picture.height / 2);
    this.context.restore();
  }

  /** @type {(name: string, y: number, scroll: number) => void} Repeats a picture across the screen. */
  strip(name, y, scroll) {
    const picture = Aigrette.getAsset(name);
    for (let x = -(Math.round(scroll) % picture.width); x < World.WIDTH; x += picture.width) {
      this.context.drawImage(picture, x, y);
    }
  }

  /** @type {(name: string, x: number, y: number, width: number, height: number) => void} */
  nineSlice(name, x, y, width, height) {
    const picture = Aigrette.getAsset(name);
    const grid = Aigrette.getFrame(name).scale9grid ?? { x: 0, y: 0, width: picture.width, height: picture.height };
    /** @type {(start: number, middle: number, whole: number, wanted: number) => number[][]} */
    const slices = (start, middle, whole, wanted) => {
      const end = whole - start - middle;
      return [[0, start, 0, start], [start, middle, start, wanted - start - end], [whole - end, end, wanted - end, end]];
    };
    for (const [fromX, fromWidth, toX, toWidth] of slices(grid.x, grid.width, picture.width, width)) {
      for (const [fromY, fromHeight, toY, toHeight] of slices(grid.y, grid.height, picture.height, height)) {
        this.context.drawImage(picture, fromX, fromY, fromWidth, fromHeight, x + toX, y + toY, toWidth, toHeight);
      }
    }
  }

  /** @type {(value: number, left: number, y: number) => void} */
  number(value, left, y) {
    [...String(value)].forEach((digit, place) => this.sprite(`ui.digit_${digit}`, left + 16 + 32 * place, y));
  }

  /** @type {(words: string, y: number) => void} */
  text(words, y) {
    Object.assign(this.context, { font: "600 20px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
    Object.assign(this.context, { fillStyle: "#fff3df", strokeStyle: "#35285a", lineWidth: 4 });
    this.context.strokeText(words, 480, y);
    this.context.fillText(words, 480, y);
  }
}
