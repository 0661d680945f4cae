#!/usr/bin/env node
// The command `aigrette` of the npm package. To its caller it behaves as the program itself: the same streams, signals and status.
const { FROM_SOURCE, findBinary } = require("./binary.cjs");

/** @type {(message: string) => never} */
function fail(message) {
  console.error(`error: ${message.replaceAll("\n", "\n  help: ")}`);
  process.exit(1);
}

/**
 * Makes this process the program, where Node can: on Linux and macOS, from Node 22.15 on.
 * @type {(program: string, args: string[], env: NodeJS.ProcessEnv) => void}
 */
function become(program, args, env) {
  const { execve } = /** @type {{ execve?: Function }} */ (process);
  if (!execve || process.platform === "win32" || !program.includes("/")) return;
  // Node crashes if `execve` fails. Without its loader, a program for glibc fails on Alpine Linux.
  const fs = require("node:fs");
  try {
    fs.accessSync(program, fs.constants.X_OK);
  } catch {
    return;
  }
  if (!fs.existsSync("/etc/alpine-release")) execve(program, [program, ...args], env);
}

/** @type {(program: string, args: string[], env: NodeJS.ProcessEnv) => void} */
function supervise(program, args, env) {
  /** @type {NodeJS.Signals[]} */
  const signals = process.platform === "win32" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
  // The Windows console tells the program itself, and `kill` would end it before it has cleaned up.
  for (const signal of signals) process.on(signal, () => process.platform === "win32" || child.kill(signal));
  const child = require("node:child_process").spawn(program, args, { stdio: "inherit", env });
  child.on("error", ({ message }) => fail(`cannot run ${program}: ${message}\n${FROM_SOURCE}`));
  child.on("exit", (status, signal) => {
    if (!signal) process.exit(status);
    // Node ignores or handles some signals, and then reports them as shells do.
    process.exitCode = 128 + require("node:os").constants.signals[signal];
    process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

let program = "";
try {
  program = findBinary(process.cwd());
} catch (error) {
  fail(/** @type {Error} */ (error).message);
}
// In an npm script `AIGRETTE=aigrette` means this launcher, which must not start itself for ever.
const env = { ...process.env };
delete env.AIGRETTE;
become(program, process.argv.slice(2), env);
supervise(program, process.argv.slice(2), env);
