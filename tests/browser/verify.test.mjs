// `verify` passes a release that works, and names the cause in one that was broken on purpose.
import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { pageWith, png, solid } from "./art.mjs";
import { aigrette, chain, cleanups, folderWith, keep, verify, verifyAside } from "./harness.mjs";

/** Its second picture has a path that no reader of code can find, and comes only after a click and a key. */
const GAME = `
  const context = document.body.appendChild(document.createElement("canvas")).getContext("2d");
  const show = (url, x) => Object.assign(new Image(), { onload() { context.drawImage(this, x, 0); } }).src = url;
  (function frame(time) {
    context.fillRect(Math.random() * 300, 60 + ((time + Date.now()) % 80), 4, 4);
    requestAnimationFrame(frame);
  })(0);
  onclick = ({ x }) => (onkeydown = ({ code }) => x === 20 && code === "Space" && show(atob("${btoa("art/door.png")}"), 100));`;
const STEPS = ["--step", "click 20,30", "--step", "key Space"];

function game(config, code = GAME) {
  const art = { "art/door.png": png(40, 48, [3, 5, 7, 2], 1), "art/logo.png": solid(20, 20, [9, 90, 200]) };
  const page = `${pageWith([], code)}<img src="art/logo.png"><style>.unused { background: url(art/door.png) }</style>`;
  return folderWith({ ...art, "index.html": page, "aigrette.toml": config });
}

test("a file that only a later screen asks for is named, with the line that keeps its name", () => {
  const project = game(chain("version"));
  const first = verify(project, "--strict");
  assert.deepEqual([first.status, first.difference], [0, 0], first.said);
  assert.match(first.said, /source: +2 requests, .*\n *release: +2 requests/);

  const { status, said, release, picture } = verify(project, ...STEPS);
  keep("verify-broken", fs.readFileSync(picture));
  assert.deepEqual([status, release.failed], [1, ["art/door.png"]]);
  assert.match(said, /aigrette.toml:1:1: the release asks for art\/door.png/);
  assert.match(said, /the screen after "key Space" differs/);

  fs.appendFileSync(path.join(project, "aigrette.toml"), said.match(/add `(.*)` to the command `version`/)[1]);
  aigrette("publish", project);
  assert.equal(verify(project, "--strict", ...STEPS).status, 0);
});

test("a changed picture and a new error fail, and an error that the source has too does not", () => {
  const project = game("[publish]\n", `console.error("old"); onload = () => document.images[0].naturalHeight === 20 || console.error("new")`);
  assert.equal(verify(project).status, 0);
  fs.writeFileSync(path.join(project, "dist/publish/art/logo.png"), solid(20, 21, [200, 90, 9]));
  const { status, said } = verify(project);
  assert.equal(status, 1);
  assert.match(said, /only the release has this error: new\n/);
  assert.match(said, /the first screen differs by \d+ of 255.*the likeliest cause is art\/logo.png/);
  assert.doesNotMatch(said, /error: old/);
});

test("the sample game is compared with its development build, because its sources alone cannot start", () => {
  const project = folderWith();
  aigrette("init", project);
  const { status, said, source } = verify(project, "--strict");
  assert.deepEqual([status, source.errors], [0, []], said);
  assert.throws(() => verify(project, "--source", path.join(project, "old")), /old: the folder does not exist/);
});

test("another server is reached only if it is allowed", async () => {
  let requests = 0;
  const server = http.createServer((_, response) => response.end(String(++requests)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  cleanups.push(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const project = game("[publish]\n", `fetch("http://${host}/score", { mode: "no-cors" })`);
  assert.deepEqual([(await verifyAside(project)).verify.source.blocked, requests], [[host], 0]);
  assert.deepEqual([(await verifyAside(project, "--allow-host", host)).verify.source.blocked, requests], [[], 2]);
});
