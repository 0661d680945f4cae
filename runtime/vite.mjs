// The Vite plugin. In development it passes requests for the output on to `aigrette watch --serve`, whose client swaps
// textures and shows errors. In a build it runs `aigrette publish`. No shell is involved.
// So swaps and error overlays have one client, whichever server the HTML page came from.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import readline from "node:readline";

/**
 * @typedef {import("./vite.d.mts").Options} Options
 * @typedef {{ path: string, baseUrl: string | null, manifests: Record<string, string> }} Output
 * @typedef {Omit<Output, "path"> & { output: { path: string } | null, url: string, version: number | null }} Line
 */

const MODULE = "virtual:aigrette";
const RESOLVED = `\0${MODULE}`;
/** The client finds an engine under its global name. */
const ENGINES = { phaser: "Phaser", "pixi.js": "PIXI" };

/** One run of the program, and what it last said. */
class Run extends EventEmitter {
  /** @type {Line | undefined} */
  line;
  /** @type {Output | undefined} That of the last good build. */
  output;

  /**
   * @param {Options} options
   * @param {string[]} args
   */
  constructor({ command = process.env.AIGRETTE ?? "aigrette", flags = [] }, args) {
    super();
    const [program, ...first] = [command].flat();
    this.child = spawn(program, [...first, ...args, "--json", ...flags], { stdio: ["pipe", "pipe", "inherit"] });
    readline.createInterface({ input: this.child.stdout }).on("line", (text) => {
      if (!text.startsWith("{")) return;
      const { output, baseUrl, manifests } = (this.line = /** @type {Line} */ (JSON.parse(text)));
      if (output) this.output = { path: output.path, baseUrl, manifests };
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

  /** @type {(isWanted: (line: Line) => boolean) => Promise<Line>} */
  async until(isWanted) {
    const failure = () =>
      this.ended.then(() => Promise.reject(new Error("`aigrette watch` has ended; see its messages")));
    while (!this.line?.url || !isWanted(this.line)) await Promise.race([once(this, "line"), failure()]);
    return this.line;
  }
}

/** @type {(output: Output) => string} */
function baseOf({ baseUrl }) {
  if (baseUrl !== null) return baseUrl;
  throw new Error(
    'The page cannot find the output. In aigrette.toml set `root = "public"`, and an `out` inside it for both [build] and [publish]',
  );
}

/** @type {(url: string) => boolean} */
const isElsewhere = (url) => /^([a-z][a-z\d+.-]*:|\/\/)/i.test(url);

/** @type {(output: Output) => string} */
function moduleOf(output) {
  const urls = Object.entries(output.manifests).map(([name, file]) => {
    const url = baseOf(output) + file.split("/").map(encodeURIComponent).join("/");
    // A whole URL stays the same whatever path the engine's loader has.
    return `[${JSON.stringify(name)}]: new URL(${JSON.stringify(url)}, globalThis.document?.baseURI ?? "http://localhost/").href`;
  });
  const only = urls.length === 1 ? "export default Object.values(manifests)[0];" : "";
  return `export const manifests = {${urls.join(", ")}};\n${only}`;
}

/** @type {(folders: string[]) => string} */
function exposeEngines(folders) {
  const file = folders.map((folder) => path.join(folder, "package.json")).find(fs.existsSync);
  const { dependencies, devDependencies } = file ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
  const used = Object.entries(ENGINES).filter(([name]) => name in { ...dependencies, ...devDependencies });
  return used
    .map(([name, global]) => `import * as ${global} from "${name}"; globalThis.${global} ??= ${global};\n`)
    .join("");
}

/** @type {(request: http.IncomingMessage, response: http.ServerResponse, target: URL, mount: string) => void} */
function pass(request, response, target, mount) {
  const headers = request.headers.range ? { range: request.headers.range } : {};
  const upstream = http.request(target, { method: request.method, headers }, (answer) => {
    const moved = answer.headers.location && { location: mount + answer.headers.location };
    answer
      .on("error", () => response.destroy())
      .pipe(response.writeHead(answer.statusCode ?? 502, { ...answer.headers, ...moved }));
  });
  upstream.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(502).end())).end();
  response.on("close", () => upstream.destroy());
}

/** @type {(options?: Options) => import("vite").Plugin} */
export default function aigrette(options = {}) {
  /** @type {import("vite").ResolvedConfig} */
  let config;
  /** @type {Run | undefined} */
  let run;
  let project = "";

  /** Unless Vite's URLs are relative, ours hold on a page in any folder too. */
  const start = (/** @type {string[]} */ ...args) =>
    (run = new Run(options, [
      ...args,
      project,
      ...(options.target ? [`--target=${options.target}`] : []),
      ...(config.base.startsWith(".") ? [] : ["--root-url", config.base]),
    ]));
  const watch = () => start("watch", "--end-with-stdin", "--serve", "0", "--profile", options.profile ?? "build");
  /** The path under which the page asks for the output, with no final slash. */
  const mountOf = (/** @type {Output | undefined} */ output) =>
    output && !isElsewhere(baseOf(output))
      ? new URL(baseOf(output), `http://host${config.base}`).pathname.slice(0, -1)
      : undefined;

  return {
    name: "aigrette",
    config: () => ({ server: { watch: { ignored: ["**/.aigrette/**"] } } }),

    configResolved(resolved) {
      config = resolved;
      project = path.resolve(
        options.project ?? (fs.existsSync(path.join(config.root, "aigrette.toml")) ? config.root : "."),
      );
    },

    async configureServer(server) {
      const first = watch();
      await first
        .until(() => true)
        .then(() => mountOf(first.output))
        .catch((error) => (first.stop(), Promise.reject(error)));
      server.middlewares.use((request, response, next) => {
        const [url, mount, origin] = [request.url ?? "", mountOf(run?.output), run?.line?.url];
        const head = url.startsWith(`${config.base}.aigrette/`) ? config.base : mount !== undefined && `${mount}/`;
        const [rest, isOurs] = [url.slice(head ? head.length : 0), head && url.startsWith(head)];
        if (origin && isOurs) pass(request, response, new URL(origin + rest), mount ?? "");
        else next();
      });
    },

    async transformIndexHtml(_html, { server }) {
      if (!server || !run) return [];
      const { path: folder = "", manifests = {} } = run.output ?? {};
      // A build has put its own files in the place of ours.
      if (!Object.values(manifests).every((file) => fs.existsSync(path.join(folder, file)))) {
        run.stop();
        watch();
      }
      const { url } = await run.until(() => true);
      /** @type {{ version: number }} */
      const { version } = await (await fetch(`${url}.aigrette/news`)).json();
      await run.until((line) => (line.version ?? 0) >= version);
      const module = server.moduleGraph.getModuleById(RESOLVED);
      if (module) server.moduleGraph.invalidateModule(module);
      const attrs = { src: `${config.base}.aigrette/client.js?${version}`, "data-mount": mountOf(run.output) ?? "" };
      return [{ tag: "script", attrs, injectTo: "head-prepend" }];
    },

    async buildStart() {
      if (config.command !== "build") return;
      if ((await start("publish").ended) !== 0 || !run?.output)
        this.error("`aigrette publish` failed; see its messages");
    },

    resolveId: (id) => (id === MODULE ? RESOLVED : undefined),

    load(id) {
      if (id !== RESOLVED) return undefined;
      // The overlay says why there is no output, and the page reloads once there is.
      if (!run?.output) return 'await new Promise(() => {});\nexport const manifests = {};\nexport default "";';
      return (config.command === "build" ? "" : exposeEngines([config.root, project])) + moduleOf(run.output);
    },

    writeBundle({ dir }) {
      if (!dir || !run?.output || config.build.ssr) return;
      const [base, folder] = [baseOf(run.output), run.output.path];
      const isBelow = base.startsWith(config.base) && isElsewhere(base) === isElsewhere(config.base);
      const below = isBelow ? base.slice(config.base.length) : isElsewhere(base) ? ".." : base;
      // Vite has copied the output if it lies in the public folder. Either copy has files that no player needs.
      const copies = [decodeURIComponent(below), config.publicDir ? path.relative(config.publicDir, folder) : ".."];
      const [own, vites] = copies.map((way) => (path.normalize(way).startsWith("..") ? "" : path.join(dir, way)));
      if (own) fs.cpSync(folder, own, { recursive: true });
      for (const file of fs.readdirSync(folder, { recursive: true, encoding: "utf8" })) {
        if (!/(^\.aigrette-output\.json|\.d\.ts)$/.test(file)) continue;
        [own, vites].filter(Boolean).forEach((copy) => fs.rmSync(path.join(copy, file), { force: true }));
      }
    },

    closeBundle: () => void run?.stop(),
  };
}
