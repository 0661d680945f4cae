// The launcher and the licence check, with small scripts in the place of the program.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { isAllowed } from "../../npm/licences.mjs";
import { ROOT, folderWith } from "../browser/harness.mjs";

const OWN = `@aigrette/${process.platform}-${process.arch}`;
const ENVIRONMENT = { ...process.env, AIGRETTE: "" };

/** A project with the package, whose program is this shell script. */
function installed(script, { platforms = [OWN], version = "1.0.0", files = {} } = {}) {
  const optionalDependencies = Object.fromEntries(platforms.map((name) => [name, "1.0.0"]));
  const program = script && {
    [`node_modules/${OWN}/package.json`]: JSON.stringify({ version }),
    [`node_modules/${OWN}/aigrette`]: `#!/bin/sh\n${script}`,
  };
  const project = folderWith({
    "node_modules/aigrette/package.json": JSON.stringify({ version: "1.0.0", optionalDependencies }),
    ...program,
    ...files,
  });
  for (const name of Object.keys({ ...program, ...files })) fs.chmodSync(path.join(project, name), 0o755);
  for (const name of ["launcher.cjs", "binary.cjs"])
    fs.copyFileSync(path.join(ROOT, "npm", name), path.join(project, "node_modules/aigrette", name));
  return project;
}

const launcher = (project) => path.join(project, "node_modules/aigrette/launcher.cjs");
const launch = (project, args = [], options = {}) =>
  spawnSync(process.execPath, [launcher(project), ...args], { cwd: project, env: ENVIRONMENT, encoding: "utf8", ...options });

test("arguments, streams and the exit status pass through unchanged", () => {
  const run = launch(installed('printf "%s|" "$@"; cat; echo oh >&2; exit 7'), ["a b", "$(x)", "--help"], { input: "in" });
  assert.deepEqual([run.stdout, run.stderr, run.status], ["a b|$(x)|--help|in", "oh\n", 7]);
  assert.equal(launch(installed("kill -KILL $$")).signal, "SIGKILL");
  assert.equal(launch(installed("kill -TERM $$")).signal, "SIGTERM");
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  test(`${signal} reaches the program, which decides the status`, { timeout: 60_000 }, async () => {
    const project = installed(`trap 'exit 42' ${signal.slice(3)}; echo ready; for _ in $(seq 600); do sleep 0.1; done`);
    const child = spawn(process.execPath, [launcher(project)], { cwd: project, env: ENVIRONMENT });
    await once(child.stdout, "data");
    child.kill(signal);
    assert.deepEqual(await once(child, "exit"), [42, null]);
  });
}

test("a project's own program takes the place of the packaged one", () => {
  const files = {
    "package.json": '\uFEFF{ "aigrette": { "binary": "tools/mine" } }',
    "tools/mine": "#!/bin/sh\necho mine",
    "tools/other": "#!/bin/sh\necho other",
  };
  const project = installed("echo packaged", { files });
  const withVariable = (AIGRETTE) => launch(project, [], { env: { ...process.env, AIGRETTE } }).stdout;
  assert.equal(launch(project, [], { cwd: path.join(project, "tools") }).stdout, "mine\n");
  assert.equal(withVariable(path.join(project, "tools/other")), "other\n");
  assert.equal(withVariable(launcher(project)), "mine\n");
  fs.rmSync(path.join(project, "tools/mine"));
  assert.match(launch(project).stderr, /names the program tools\/mine, which does not exist.*\n {2}help: Build it/);
});

test("a missing program gets a message with the cause and the remedy", () => {
  const fails = (project, pattern) => {
    const { status, stderr } = launch(project);
    assert.equal(status, 1);
    assert.match(stderr, pattern);
  };
  fails(installed("", { platforms: [] }), /^error: Aigrette has no ready-made program for [^]*cargo install/);
  fails(installed(""), /is not installed[^]*--omit=optional[^]*cargo install/);
  fails(installed("true", { version: "2.0.0" }), /has the version 1\.0\.0, but .* has 2\.0\.0/);
  const project = installed("true");
  fs.chmodSync(path.join(project, "node_modules", OWN, "aigrette"), 0o644);
  fails(project, /^error: cannot run .*EACCES/);
});

test("a licence is allowed only if it leaves a permissive choice", () => {
  const allowed = ["MIT/Apache-2.0", "GPL-2.0 OR MIT", "(MIT OR Apache-2.0) AND IJG", "Apache-2.0 WITH LLVM-exception"];
  const refused = ["GPL-3.0-or-later", "LGPL-2.1", "MIT AND GPL-2.0", "(MIT OR Zlib) AND (GPL-2.0 OR LGPL-3.0)", "none"];
  assert.deepEqual([...allowed, ...refused].filter(isAllowed), allowed);
});
