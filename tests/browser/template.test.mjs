/* global world */
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { aigrette, folderWith, keep, open } from "./harness.mjs";

/** Runs in the page: frames advance only when asked, chance is seeded, and sounds are counted. */
function takeControl() {
  let [seed, now] = [1, 0];
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  window.requestAnimationFrame = (callback) => (window.nextFrame = callback);
  window.advance = (frames) => Array.from({ length: frames }, () => window.nextFrame((now += 1000 / 60)));
  const start = AudioBufferSourceNode.prototype.start;
  window.heard = new Set();
  AudioBufferSourceNode.prototype.start = function () {
    window.heard.add(this.buffer.length);
    start.call(this);
  };
}

/** Runs in the page: flaps towards each gap and each fish, by the keyboard. */
function fly(frames) {
  for (let frame = 0; frame < frames; frame++) {
    const gate = world.gates.find(({ x }) => x > 70) ?? { x: 999, gapBottom: 330 };
    const floor = gate.x > 200 ? gate.gapBottom - 50 : gate.fishY + 25;
    if (world.phase === "flying" && world.y > floor) dispatchEvent(new KeyboardEvent("keydown", { code: "Space" }));
    window.advance(1);
  }
}

async function play(profile) {
  const project = folderWith();
  aigrette("init", project);
  aigrette(profile, project, "--strict");
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { page, faults, requests } = await open(path.join(project, "dist", profile), async (page) => {
    await page.addInitScript(takeControl);
    await page.route("**/sfx/*", async (route) => held.then(() => route.continue()));
  });
  const shots = {};
  const shoot = async (name) => keep(`template-${profile}-${name}`, (shots[name] = await page.screenshot()));

  // With the sounds held back, the bar has begun to fill and cannot finish.
  const isFilled = (x) => document.querySelector("canvas").getContext("2d").getImageData(x, 334, 1, 1).data[0] === 255;
  await page.waitForFunction(isFilled, 420, { polling: 20 });
  assert.equal(await page.evaluate(isFilled, 645), false);
  keep(`template-${profile}-loading`, await page.screenshot());
  release();
  await page.waitForFunction(() => window.nextFrame, null, { polling: 20 });

  await page.evaluate(() => window.advance(30));
  await shoot("title");
  await page.mouse.click(480, 280);
  await page.evaluate(fly, 545);
  await shoot("flying");
  assert.deepEqual(await page.evaluate(() => [world.phase, world.score > 1]), ["flying", true]);
  await page.evaluate(() => window.advance(120));
  await shoot("over");
  assert.deepEqual(await page.evaluate(() => [world.phase, window.heard.size]), ["over", 3]);
  await page.keyboard.press("Space");
  assert.deepEqual(await page.evaluate(() => [world.phase, world.score]), ["flying", 0]);
  assert.deepEqual(faults, []);
  return { shots, requests };
}

test("the template plays the same from a build and from a release", async () => {
  const [build, publish] = [await play("build"), await play("publish")];
  for (const name of ["title", "flying", "over"]) {
    assert.ok(build.shots[name].equals(publish.shots[name]), `the ${name} screenshots differ`);
  }
  assert.ok(publish.requests.length * 2 < build.requests.length);
});
