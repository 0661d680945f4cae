// The rules of the game. Nothing here draws or makes a sound.
/* exported World */

/**
 * @typedef {{ x: number, gapTop: number, gapBottom: number, fishY: number, caught: boolean }} Gate
 * @typedef {{ x: number, y: number, age: number }} Sparkle
 */

class World {
  static WIDTH = 960;
  static HEIGHT = 540;
  static WATER = 470;
  static BIRD_X = 250;
  /** How far the fish is behind its gate. */
  static FISH_OFFSET = 190;

  /** @type {"title" | "flying" | "over"} */
  phase = "title";
  /** Seconds since the phase began. */
  time = 0;
  distance = 0;
  score = 0;
  best = 0;
  y = 290;
  fall = 0;
  /** @type {Gate[]} */
  gates = [];
  /** @type {Sparkle[]} */
  sparkles = [];

  /** @param {(event: "flap" | "catch" | "splash") => void} onEvent */
  constructor(onEvent) {
    this.onEvent = onEvent;
  }

  /** The one control. */
  press() {
    // A flap that comes too late must not dismiss the score.
    if (this.phase === "over" && this.time < 0.5) return;
    if (this.phase !== "flying") Object.assign(this, { phase: "flying", time: 0, score: 0, y: 290, gates: [] });
    this.fall = -330;
    this.onEvent("flap");
  }

  /** @param {number} seconds */
  step(seconds) {
    this.time += seconds;
    this.sparkles = this.sparkles.filter((sparkle) => (sparkle.age += seconds) < 0.4);
    if (this.phase === "title") this.y = 290 + 12 * Math.sin(this.time * 3);
    else {
      this.fall += 900 * seconds;
      this.y = Math.min(Math.max(this.y + this.fall * seconds, 20), World.WATER);
    }
    if (this.phase === "over") return;
    const advance = (190 + 4 * Math.min(this.score, 30)) * seconds;
    this.distance += advance;
    if (this.phase === "flying") this.fly(advance);
  }

  /** @param {number} advance */
  fly(advance) {
    this.gates = this.gates.filter((gate) => (gate.x -= advance) > -300);
    if ((this.gates.at(-1)?.x ?? 0) < World.WIDTH - 300) {
      const gapTop = 70 + 130 * Math.random();
      const fishY = 170 + 170 * Math.random();
      this.gates.push({ x: World.WIDTH + 80, gapTop, gapBottom: gapTop + 200, fishY, caught: false });
    }
    for (const gate of this.gates) {
      const x = gate.x + World.FISH_OFFSET;
      if (!gate.caught && Math.hypot(x - World.BIRD_X - 25, gate.fishY - this.y) < 56) {
        gate.caught = true;
        this.best = Math.max(this.best, ++this.score);
        this.sparkles.push({ x, y: gate.fishY, age: 0 });
        this.onEvent("catch");
      }
    }
    /** @type {(gate: Gate) => boolean} */
    const hits = (gate) => Math.abs(gate.x - World.BIRD_X) < 48 && (this.y < gate.gapTop || this.y > gate.gapBottom);
    if (this.y >= World.WATER || this.gates.some(hits)) {
      Object.assign(this, { phase: "over", time: 0 });
      this.onEvent("splash");
    }
  }
}
