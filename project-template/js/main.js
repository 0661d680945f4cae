// Loads the game, and connects the world to the player, the speakers and the screen.
/* global Aigrette, Painter, World */

const STEP_SECONDS = 1 / 120;

/** @type {AudioContext | undefined} */
let speakers;

/** @param {string} sound */
function play(sound) {
  // Browsers allow sound only after a gesture, and the first one is a flap.
  speakers ??= new AudioContext();
  const source = new AudioBufferSourceNode(speakers, { buffer: /** @type {AudioBuffer} */ (Aigrette.getAsset(sound)) });
  source.connect(speakers.destination);
  source.start();
}

const world = new World((event) => play(`sfx.${event}`));

async function main() {
  const context = document.querySelector("canvas")?.getContext("2d");
  if (!context) throw new Error("This browser cannot draw on a canvas.");
  const painter = new Painter(context);

  await Aigrette.loadConfig("resource/default.res.json");
  await Aigrette.loadGroup("loading");
  painter.loading(0);
  await Aigrette.loadGroup("game", (loaded, total) => painter.loading(loaded / total));

  context.canvas.addEventListener("pointerdown", () => world.press());
  addEventListener("keydown", (event) => {
    if (!["Space", "ArrowUp", "Enter"].includes(event.code)) return;
    event.preventDefault();
    if (!event.repeat) world.press();
  });

  // Fixed steps make the game the same at any frame rate. It does not catch up on time spent in a hidden tab.
  let played = 0;
  /** @param {number} milliseconds */
  function frame(milliseconds) {
    const now = milliseconds / 1000;
    for (played = Math.max(played, now - 0.1); played < now; played += STEP_SECONDS) world.step(STEP_SECONDS);
    painter.world(world);
    requestAnimationFrame(frame);
  }
  requestAnimationFrame(frame);
}

main().catch((error) => {
  document.getElementById("error")?.append(error.message);
  throw error;
});
