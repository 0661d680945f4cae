// Builds projects with the real binary, serves them on loopback, and opens them in Chromium.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { after, afterEach } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TARGET = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const PROGRAM = process.env.AIGRETTE ?? path.join(TARGET, "debug/aigrette");
const TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".png": "image/png",
  ".webp": "image/webp",
};

// The mistakes that tests make on purpose are no annotations.
delete process.env.GITHUB_ACTIONS;

/** What to do once the tests of a file have ended, the last first. */
export const cleanups = [];
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

/** Runs the binary, which must succeed, and gives its messages. */
export function aigrette(...args) {
  const run = spawnSync(PROGRAM, args, { encoding: "utf8" });
  assert.equal(run.status, 0, run.stderr ?? `${run.error}; run \`cargo build\` first`);
  return run.stderr;
}

/** Starts `watch --serve` on any free port. `rebuilt` waits for the next rebuild. */
export async function watch(project, ...flags) {
  const child = spawn(PROGRAM, ["watch", project, "--json", "--serve", "0", ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  cleanups.push(() => new Promise((resolve) => (child.once("exit", resolve).kill() ? null : resolve())));
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const rebuilt = async () => JSON.parse((await lines.next()).value);
  return { url: (await rebuilt()).url, rebuilt };
}

/** A temporary folder with these files in it. */
export function folderWith(files = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "aigrette-"));
  cleanups.push(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), contents);
  }
  return folder;
}

/** A config whose release chain has these commands, each a name and then lines of options. */
export const chain = (...commands) =>
  commands.map((command) => `[[publish.commands]]\n${command.replace(/^.*/, 'use = "$&"')}\n`).join("");

/** Keeps a picture for people to look at. */
export function keep(name, png) {
  fs.mkdirSync(path.join(TARGET, "screenshots"), { recursive: true });
  fs.writeFileSync(path.join(TARGET, "screenshots", `${name}.png`), png);
}

let launched;

// A game that is left open goes on drawing, and slows every later test.
afterEach(async () => {
  for (const context of (await launched)?.contexts() ?? []) await context.close();
});

function browserPath() {
  // The first builds no window around each page, which saves a quarter of the time.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const places = names.flatMap((name) =>
    process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? places.find((place) => fs.existsSync(place));
  assert.ok(executablePath, "Chromium is missing: install it, or set CHROMIUM to its path");
  return executablePath;
}

function launch() {
  cleanups.push(async () => (await launched).close());
  return chromium.launch({ executablePath: browserPath(), args: ["--disable-quic"] });
}

const verifyArguments = (project, flags) => ["verify", project, "--json", "--size", "400x200", "--browser", browserPath(), "--no-sandbox", ...flags];

/** Runs `verify`, and gives its status, its messages and what it found. */
export function verify(project, ...flags) {
  const { status, stdout, stderr } = spawnSync(PROGRAM, verifyArguments(project, flags), { encoding: "utf8" });
  assert.ok(status < 2, stderr);
  return { status, said: stderr, ...JSON.parse(stdout).verify };
}

/** Runs `verify`, which must succeed, while this process goes on serving. */
export const verifyAside = async (project, ...flags) => JSON.parse((await promisify(execFile)(PROGRAM, verifyArguments(project, flags))).stdout);

/** Serves a folder under a sub-path, as games are mostly hosted. */
export async function serve(folder) {
  const server = http.createServer((request, response) => {
    const name = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const file = path.join(folder, name.replace(/^\/game\//, "") || "index.html");
    if (!name.startsWith("/game/") || !fs.existsSync(file)) return response.writeHead(404).end();
    const type = TYPES[path.extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, "access-control-allow-origin": "*" });
    response.end(fs.readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  cleanups.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/game/`;
}

/** Opens a folder's index.html. */
export const open = async (folder, prepare) => visit(await serve(folder), prepare);

/** Opens a page. `faults` collects failed requests, exceptions and errors on the console. */
export async function visit(url, prepare = async () => {}) {
  const page = await (await (launched ??= launch())).newPage({ viewport: { width: 960, height: 540 } });
  const [faults, requests] = [[], []];
  page.on("request", (request) => request.url().startsWith("http") && requests.push(request.url()));
  page.on("requestfailed", (request) => faults.push(`failed: ${request.url()}`));
  page.on("response", (response) => response.status() < 400 || faults.push(`${response.status()}: ${response.url()}`));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await prepare(page);
  await page.goto(url);
  return { page, faults, requests };
}

/** Waits until the screen has these colours at these places. */
export async function shows(page, ...points) {
  const look = async ([png, points]) => {
    const picture = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    return points.map(([x, y]) => [x, y, [...context.getImageData(x, y, 1, 1).data.slice(0, 3)]]);
  };
  for (const start = Date.now(); ;) {
    const seen = await page.evaluate(look, [(await page.screenshot()).toString("base64"), points]).catch(() => []);
    if (JSON.stringify(seen) === JSON.stringify(points)) return;
    if (Date.now() - start > 20_000) assert.deepEqual(seen, points);
  }
}

/** Makes the browser deny that it has these formats. */
export function hide(formats) {
  const { canPlayType } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.canPlayType = function (type) {
    return formats.some((format) => type.includes(format)) ? "" : canPlayType.call(this, type);
  };
  const spoil = (url) => (formats.some((format) => String(url).startsWith(`data:image/${format}`)) ? "data:," : url);
  const [src, plainFetch] = [Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src"), window.fetch];
  Object.defineProperty(HTMLImageElement.prototype, "src", { ...src, set(url) { src.set.call(this, spoil(url)); } });
  window.fetch = (url, ...rest) => plainFetch(spoil(url), ...rest);
}
