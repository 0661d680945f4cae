// Starts Aigrette for the Vite plugin, and reads what it reports. No shell and no launcher are involved.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import readline from "node:readline";

/**
 * @typedef {import("./vite.d.mts").Options} Options
 * @typedef {{ baseUrl: string | null, manifests: Record<string, string>, replacedSources?: string[] }} Addresses
 * @typedef {Addresses & { path: string }} Output
 * @typedef {Addresses & { output: { path: string } | null, url: string | null, version: number | null, written: string[], removed: string[] }} Line
 */

/**
 * The npm package knows where its program is. A copy of the runtime has no such file, and uses the PATH.
 * @type {(project: string) => string}
 */
function defaultProgram(project) {
  if (!fs.existsSync(new URL("binary.cjs", import.meta.url))) return process.env.AIGRETTE || "aigrette";
  return createRequire(import.meta.url)("./binary.cjs").findBinary(project);
}

/** One run of the program, and what it last said. It emits `line`. */
export class Run extends EventEmitter {
  /** @type {Line | undefined} */
  line;
  /** @type {Output | undefined} That of the last good build. */
  output;

  /**
   * @param {Options} options
   * @param {string} project
   * @param {string[]} args
   */
  constructor({ command, flags = [] }, project, args) {
    super();
    const [program, ...first] = [command ?? defaultProgram(project)].flat();
    this.child = spawn(program, [...first, ...args, "--json", ...flags], { stdio: ["pipe", "pipe", "inherit"] });
    readline.createInterface({ input: this.child.stdout }).on("line", (text) => {
      if (!text.startsWith("{")) return;
      const { output, baseUrl, manifests, replacedSources } = (this.line = /** @type {Line} */ (JSON.parse(text)));
      if (output) this.output = { path: output.path, baseUrl, manifests, replacedSources };
      this.emit("line");
    });
    this.stop = () => this.child.kill();
    process.once("exit", this.stop);
    /** @type {Promise<number | null>} */
    this.ended = once(this.child, "close")
      .then(([status]) => status)
      .catch((cause) => {
        const help = "install it, or give the plugin its path as `command`";
        throw new Error(`Cannot run ${program}: ${cause.message}; ${help}`, { cause });
      })
      .finally(() => process.off("exit", this.stop));
  }

  /** @type {(isWanted: (line: Line) => unknown) => Promise<Line>} */
  async until(isWanted) {
    const failure = () =>
      this.ended.then(() => Promise.reject(new Error("`aigrette watch` has ended; see its messages")));
    while (!this.line || !isWanted(this.line)) await Promise.race([once(this, "line"), failure()]);
    return this.line;
  }
}
