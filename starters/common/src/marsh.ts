// The rules of the game. Nothing here draws or makes a sound.

export const [WIDTH, HEIGHT, WATER] = [960, 540, 460];

interface Point {
  x: number;
  y: number;
}

export class Marsh {
  /** The tip of the egret's beak, and where it is heading. */
  beak: Point = { x: 300, y: 200 };
  goal: Point = { x: 300, y: 200 };
  fish = [0, 1, 2].map((index) => ({ x: 620 + 400 * index, y: WATER, phase: 2 * index }));
  distance = 0;
  score = 0;

  /** Gives whether a fish was caught. */
  step(seconds: number): boolean {
    const [pull, before] = [1 - Math.exp(-5 * seconds), this.score];
    this.beak.x += (this.goal.x - this.beak.x) * pull;
    this.beak.y += (Math.min(this.goal.y, WATER) - this.beak.y) * pull;
    this.distance += 160 * seconds;
    for (const fish of this.fish) {
      fish.x -= 160 * seconds;
      fish.y = WATER + 20 - 150 * Math.abs(Math.sin(fish.x / 130 + fish.phase));
      const isCaught = Math.hypot(fish.x - this.beak.x, fish.y - this.beak.y) < 44;
      if (isCaught) this.score++;
      if (isCaught || fish.x < -40) fish.x = Math.max(WIDTH, ...this.fish.map(({ x }) => x)) + 300;
    }
    return this.score > before;
  }
}
