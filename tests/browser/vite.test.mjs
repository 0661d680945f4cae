// The starters and the plugin, under the real Vite and TypeScript.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";
import { test } from "node:test";
import { solid } from "./art.mjs";
import { PROGRAM, ROOT, aigrette, cleanups, folderWith, keep, open, serve, shows, visit } from "./harness.mjs";

const MODULES = path.join(ROOT, "node_modules");
const ENVIRONMENT = { ...process.env, AIGRETTE: PROGRAM, NO_COLOR: "1" };
const [RED, GREEN] = [
  [255, 0, 0],
  [0, 255, 0],
];

/** A starter, with the packages of this checkout in the place of an installation. */
function starter(engine) {
  const project = folderWith();
  aigrette("init", project, "--engine", engine);
  const [{ dependencies, devDependencies }, ours] = [project, ROOT].map((folder) =>
    JSON.parse(fs.readFileSync(path.join(folder, "package.json"))),
  );
  fs.mkdirSync(path.join(project, "node_modules"));
  for (const [name, version] of Object.entries({ ...dependencies, ...devDependencies })) {
    assert.equal(version, `^${ours.devDependencies[name]}`, "the starter asks for the version that is tested");
    fs.symlinkSync(path.join(MODULES, name), path.join(project, "node_modules", name));
  }
  return project;
}

const tool = (project, name, ...args) =>
  spawnSync(path.join(MODULES, ".bin", name), args, { cwd: project, env: ENVIRONMENT, encoding: "utf8" });

function passes(project, ...args) {
  const { status, stdout, stderr } = tool(project, ...args);
  assert.equal(status, 0, stdout + stderr);
}

function edit(project, name, from, to) {
  const text = fs.readFileSync(path.join(project, name), "utf8");
  assert.ok(text.includes(from), `${name} has no ${from}`);
  fs.writeFileSync(
    path.join(project, name),
    text.replace(from, () => to),
  );
}

async function develop(project, ...args) {
  const options = { cwd: project, env: ENVIRONMENT, stdio: ["ignore", "pipe", "pipe"] };
  const child = spawn(path.join(MODULES, ".bin/vite"), ["--host", "127.0.0.1", "--port", "0", ...args], options);
  cleanups.push(() => new Promise((resolve) => (child.once("exit", resolve).kill() ? null : resolve())));
  child.stderr.resume();
  for await (const line of readline.createInterface({ input: child.stdout })) {
    if (line.includes("Local:")) return child.stdout.resume() && { child, url: line.slice(line.indexOf("http")) };
  }
  assert.fail("Vite ended");
}

const isRunning = (page) => page.waitForSelector("canvas[aria-label]");

for (const engine of ["phaser", "pixi"]) {
  test(`the ${engine} starter builds, checks its names, and plays from a sub-path`, async () => {
    const project = starter(engine);
    passes(project, "vite", "build");
    passes(project, "tsc");
    const files = fs.readdirSync(path.join(project, "dist/packed"), { recursive: true });
    assert.deepEqual(
      files.filter((name) => name.includes(".") && !/\.[0-9a-f]{8}\./.test(name)),
      [],
    );

    const { page, faults } = await open(path.join(project, "dist"));
    await isRunning(page);
    await page.mouse.move(480, 400);
    await page.waitForFunction(() => parseInt(document.querySelector("canvas").ariaLabel) > 0, null, {
      timeout: 120_000,
    });
    keep(`starter-${engine}`, await page.screenshot());
    assert.deepEqual(faults, []);
    await page.close();

    fs.rmSync(path.join(project, "assets/marsh/sun.svg"));
    edit(project, "src/main.ts", '"egret/fly"', '"egret/fyl"');
    aigrette("build", project);
    const said = tool(project, "tsc").stdout;
    assert.deepEqual(
      said.match(/'"[\w/]+"' is not/g),
      [
        `'"${engine === "pixi" ? "egret/fyl" : "sun"}"' is not`,
        `'"${engine === "pixi" ? "marsh/sun" : "egret/fyl"}"' is not`,
      ],
      said,
    );
  });
}

for (const [engine, profile, ...args] of [
  ["phaser", "build"],
  ["pixi", "publish", "--base", "/sub/path/"],
]) {
  test(`the development server swaps textures in ${engine}, and shows errors (${profile})`, async () => {
    const project = starter(engine);
    edit(project, "vite.config.mjs", "aigrette()", `aigrette({ profile: "${profile}" })`);
    if (engine === "phaser") {
      edit(project, "aigrette.toml", "frame-rate = 12", "scales = [1, 0.5]");
      edit(project, "src/main.ts", "installPhaser(Phaser)", "installPhaser(Phaser, { scale: 0.5 })");
    }
    const { page, faults } = await visit((await develop(project, ...args)).url);
    await isRunning(page);
    await page.evaluate(() => (window.mark = true));
    const save = (name, bytes) => fs.writeFileSync(path.join(project, "assets", name), bytes);

    // The icon grows past its panel's edge, and the panel moves on its page.
    save("ui/fish.png", solid(70, 100, RED));
    await shows(page, [62, 52, RED], [62, 98, RED]);
    save("ui/fish.png", solid(70, 100, GREEN));
    await shows(page, [62, 98, GREEN]);
    save("ui/fish.png", solid(70, 100, RED));
    save("sky.png", solid(4, 540, GREEN));
    await shows(page, [900, 30, GREEN], [62, 52, RED]);
    keep(`vite-${engine}-swapped`, await page.screenshot());

    save("ui/fish.png", "<b>no image</b>");
    const overlay = page.getByRole("alert");
    assert.match(await overlay.innerText(), /assets\/ui\/fish\.png/);
    save("ui/fish.png", solid(20, 20, GREEN));
    await overlay.waitFor({ state: "detached" });
    await shows(page, [62, 52, GREEN]);
    assert.ok(await page.evaluate(() => window.mark), "the page has reloaded");

    // A build takes the output folder over, and the next page gets it back.
    aigrette(profile === "build" ? "publish" : "build", project);
    await page.reload();
    await isRunning(page);
    await shows(page, [62, 52, GREEN], [900, 30, GREEN]);
    assert.deepEqual(
      faults.filter((fault) => !fault.includes("/.aigrette/news") && !fault.includes("502")),
      [],
    );
  });
}

test("a development server that is killed leaves no watcher behind", { timeout: 60_000 }, async () => {
  const { child } = await develop(starter("pixi"));
  child.kill("SIGKILL");
  // The watcher shares this pipe, which so ends only with it.
  await once(child.stderr, "end");
});

test("a game in any folder of its host finds the output, and a CDN's bundle has no bookkeeping", async () => {
  const project = starter("phaser");
  passes(project, "vite", "build", "--base", "/game/");
  fs.cpSync(path.join(project, "dist/index.html"), path.join(project, "dist/play/level/index.html"));
  const { page, faults } = await visit(`${await serve(path.join(project, "dist"))}play/level/index.html`);
  await isRunning(page);
  assert.deepEqual(faults, []);

  edit(project, "aigrette.toml", "[publish]\n", '[publish]\nbase-url = "https://cdn.example/"\n');
  passes(project, "vite", "build");
  assert.deepEqual(fs.readdirSync(path.join(project, "dist/packed")), ["assets"]);
  edit(project, "aigrette.toml", "https://cdn", "//cdn");
  passes(project, "vite", "build");
  assert.ok(!fs.existsSync(path.join(project, "dist/cdn.example")));
});

test("a build fails with the cause when publish does, or when the program is missing", () => {
  const project = starter("pixi");
  fs.writeFileSync(path.join(project, "assets/ui/fish.png"), "no image");
  const broken = tool(project, "vite", "build");
  assert.ok(broken.status !== 0 && /error\[atlas\]: assets\/ui\/fish.png/.test(broken.stderr), broken.stderr);
  edit(project, "vite.config.mjs", "aigrette()", 'aigrette({ command: "./no such program" })');
  const missing = tool(project, "vite", "build");
  assert.ok(missing.status !== 0 && missing.stderr.includes("Cannot run ./no such program"), missing.stderr);
});

test("the runtime can be imported as typed modules, by path or as a package", async () => {
  const code = `import { loadConfig, getAnimation, type Frame } from "aigrette-runtime/assets";
    import { decodePct } from "aigrette-runtime/pct";
    const frames: string[] = getAnimation("walk").frames;
    export const used: [unknown, Frame?] = [[frames, decodePct("").length, loadConfig(7)]];`;
  const project = folderWith({
    "main.mts": code,
    "index.html": `<link rel="icon" href="data:,"><script type="module">
      import * as assets from "./runtime/assets.mjs"; import { installPhaser } from "./runtime/phaser.mjs";
      window.imported = { ...assets, installPhaser };</script>`,
    "art/hero/walk_10.png": solid(5, 5, RED),
    "art/hero/walk_9.png": solid(6, 6, GREEN),
    "aigrette.toml": `input = ["index.html", "runtime/*js", "art/**"]\n[[publish.commands]]\nuse = "scan"\nfolder = "art"
      [[publish.commands]]\nuse = "atlas"\nformat = "phaser"\npivot = [0.5, 1]`,
  });
  for (const place of ["runtime", "node_modules/aigrette-runtime"])
    fs.cpSync(path.join(ROOT, "runtime"), path.join(project, place), { recursive: true });
  const said = tool(project, "tsc", "--noEmit", "--strict", "--module", "nodenext", "main.mts").stdout;
  assert.match(said, /^main\.mts\(4,\d+\): error TS2345: Argument of type 'number'[^\n]*\n$/);

  aigrette("publish", project);
  const { page, faults } = await open(path.join(project, "dist/publish"));
  const got = await page.evaluate(async () => {
    const { loadConfig, loadGroup, getAnimation, getFrame, installPhaser } = window.imported;
    await loadConfig("art/assets.res.json").then(() => loadGroup("hero"));
    return [
      typeof installPhaser,
      ...getAnimation("hero/walk")
        .frames.map(getFrame)
        .map(({ width, pivot }) => [width, pivot]),
    ];
  });
  assert.deepEqual([got, faults], [["function", [6, { x: 0.5, y: 1 }], [5, { x: 0.5, y: 1 }]], []]);
});
