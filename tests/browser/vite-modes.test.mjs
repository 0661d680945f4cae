// The Vite plugin through Vite's own API: watched builds, restarts, workers and the public folder.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { build, createServer, resolveConfig } from "vite";
import aigrette from "../../runtime/vite.mjs";
import { solid } from "./art.mjs";
import { PROGRAM, cleanups, folderWith, open, visit } from "./harness.mjs";

const RED = [255, 0, 0];
const plugin = () => aigrette({ command: PROGRAM });

/** Vite's config for a small game whose sources are in this folder. */
function game(files = {}, folder = "assets") {
  const root = folderWith({
    "aigrette.toml": `input = ["${folder}/**"]\nroot = "public"\nbuild = { out = "public/packed", inherit = true }
      [publish]\nout = "public/packed"
      commands = [{ use = "scan", folder = "${folder}" }, { use = "pixi-manifest" }, { use = "version", hash-manifests = true }]`,
    "index.html": '<link rel="icon" href="data:,"><script type="module" src="/main.js"></script>',
    "main.js": 'import url from "virtual:aigrette"; window.result = url;',
    [`${folder}/logo.png`]: solid(4, 4, RED),
    ...files,
  });
  const server = { host: "127.0.0.1", port: 0 };
  return { root, configFile: false, logLevel: "silent", cacheDir: path.join(root, ".vite"), server, plugins: [plugin()] };
}

async function eventually(holds) {
  for (const start = Date.now(); !holds(); await new Promise((resolve) => setTimeout(resolve, 50)))
    assert.ok(Date.now() - start < 30_000, `it never came about that ${holds}`);
}

test("a watched build follows saved, broken and new images", async () => {
  const config = game();
  const [watcher, codes] = [await build({ ...config, build: { watch: {} } }), []];
  cleanups.push(() => watcher.close());
  watcher.on("event", ({ code, result }) => (codes.push(code), result?.close()));
  const folder = path.join(config.root, "dist/packed/assets");
  const save = (name, bytes) => fs.writeFileSync(path.join(config.root, "assets", name), bytes);
  const has = (bytes) => {
    try {
      const names = fs.readdirSync(folder);
      const script = fs.readdirSync(path.join(config.root, "dist/assets"))[0];
      const code = fs.readFileSync(path.join(config.root, "dist/assets", script), "utf8");
      const isCurrent = code.includes(names.find((name) => name.startsWith("manifest.")));
      return isCurrent && names.some((name) => bytes.equals(fs.readFileSync(path.join(folder, name))));
    } catch {
      // Vite empties the folder before each build.
      return false;
    }
  };
  await eventually(() => codes.includes("END") && has(solid(4, 4, RED)));
  save("logo.png", solid(5, 5, RED));
  await eventually(() => has(solid(5, 5, RED)));
  save("logo.png", solid(6, 6, RED).subarray(0, 40));
  await eventually(() => codes.includes("ERROR"));
  save("logo.png", solid(5, 5, RED));
  save("new.png", solid(7, 7, RED));
  await eventually(() => has(solid(7, 7, RED)));
});

test("a plugin object that outlives a restart goes on serving", async () => {
  const server = await createServer(game());
  cleanups.push(() => server.close());
  await server.listen();
  await server.restart();
  await server.restart();
  const { page, faults } = await visit(server.resolvedUrls.local[0]);
  await page.waitForFunction("window.result");
  assert.deepEqual([await page.evaluate(async () => (await fetch(window.result)).status), faults], [200, []]);
});

test("Vite's watcher stays off if the user turns it off", async () => {
  const watchOf = async (watch) => (await resolveConfig({ ...game(), server: { watch } }, "serve")).server.watch;
  assert.equal(await watchOf(null), null);
  assert.deepEqual((await watchOf({ ignored: ["mine"] })).ignored, ["mine", "**/.aigrette/**"]);
});

const WORKER = {
  "worker.js": 'import url from "virtual:aigrette"; fetch(url).then(({ status }) => postMessage(status));',
  "main.js": `const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => (window.result = data);`,
};

async function fetchesManifest({ page, faults }) {
  await page.waitForFunction("window.result");
  assert.deepEqual([await page.evaluate("window.result"), faults], [200, []]);
}

for (const [base, worker] of [
  ["./", {}],
  ["./", { format: "es", plugins: () => [plugin()] }],
  ["/game/", { format: "es" }],
]) {
  test(`a worker finds the manifest in a build with the base ${base} and ${Object.keys(worker).length} options`, async () => {
    const config = { ...game(WORKER), base, worker };
    await build(config);
    await fetchesManifest(await open(path.join(config.root, "dist")));
  });
}

test("in development a worker finds the manifest, and does not load the engine", async () => {
  const engine = {
    "package.json": '{ "dependencies": { "phaser": "4" } }',
    "node_modules/phaser/package.json": '{ "type": "module", "main": "index.js" }',
    "node_modules/phaser/index.js": "export const title = document.title;",
  };
  const server = await createServer({ ...game({ ...WORKER, ...engine }), optimizeDeps: { include: ["phaser"] } });
  cleanups.push(() => server.close());
  await server.listen();
  const visited = await visit(server.resolvedUrls.local[0]);
  await fetchesManifest(visited);
  assert.equal(await visited.page.evaluate("Phaser.title"), "");
});

test("sources in the public folder are deployed once, unless the page loads them by their paths", async () => {
  const files = {
    "public/art/deep/hero.png": solid(5, 5, RED),
    "public/robots.txt": "",
    "index.html": '<img src="/art/logo.png"><script type="module" src="/main.js"></script>',
  };
  const config = game(files, "public/art");
  await build(config);
  const deployed = fs.readdirSync(path.join(config.root, "dist"), { recursive: true });
  assert.deepEqual(deployed.filter((name) => !/^(packed|assets)/.test(name)).sort(), ["art", "art/logo.png", "index.html", "robots.txt"]);
  assert.ok(deployed.some((name) => /^packed\/art\/deep\/hero\.\w+\.png$/.test(name)));
  assert.ok(fs.existsSync(path.join(config.root, "public/art/deep/hero.png")));
});
