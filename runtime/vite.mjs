// The Vite plugin. In development it passes requests for the output on to `aigrette watch --serve`, whose client swaps
// textures and shows errors. So swaps and error overlays have one client, whichever server the HTML page came from.
// In a build it runs `aigrette publish`, and under `vite build --watch` it runs `aigrette watch` with the release chain.
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { baseOf, copyOutput, isElsewhere, moduleOf, removeSources } from "./vite-output.mjs";
import { Run } from "./vite-program.mjs";

/**
 * @typedef {import("./vite.d.mts").Options} Options
 * @typedef {import("vite").ResolvedConfig} Config
 */

const MODULE = "virtual:aigrette";
const RESOLVED = `\0${MODULE}`;
/** The module that gives the client each engine under its global name. The HTML page loads it, so workers do not. */
const ENGINES_MODULE = `${MODULE}/engines`;
const ENGINES = { phaser: "Phaser", "pixi.js": "PIXI" };
const WORKER_PLUGIN = "aigrette:worker";

/** @type {(folders: string[]) => string} */
function exposeEngines(folders) {
  const file = folders.map((folder) => path.join(folder, "package.json")).find(fs.existsSync);
  const { dependencies, devDependencies } = file ? JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "")) : {};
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

/** What the plugin holds for one server or one build. When Vite restarts, the new server starts before the old one closes. */
class Session {
  /** @type {Run | undefined} */
  run;
  /** Under `vite build --watch`, a file that Vite watches, and that we write after each change to the output. */
  signal = "";

  /**
   * @param {Options} options
   * @param {Config} config
   */
  constructor(options, config) {
    this.options = options;
    this.config = config;
    this.project = path.resolve(
      options.project ?? (fs.existsSync(path.join(config.root, "aigrette.toml")) ? config.root : "."),
    );
  }

  /** @param {string[]} args */
  start(...args) {
    const { options, project, config } = this;
    const target = options.target ? [`--target=${options.target}`] : [];
    // Unless Vite's URLs are relative, ours hold on a page in any folder too.
    const root = config.base.startsWith(".") ? [] : ["--root-url", config.base];
    return (this.run = new Run(options, project, [...args, project, ...target, ...root]));
  }

  serve() {
    return this.start("watch", "--end-with-stdin", "--serve", "0", "--profile", this.options.profile ?? "build");
  }

  /** Starts the watcher of `vite build --watch`, unless it runs. It gives the watcher's last line. */
  follow() {
    if (this.run?.child.exitCode !== null) {
      const run = this.start("watch", "--end-with-stdin", "--profile", "publish");
      this.signal ||= path.join(fs.mkdtempSync(path.join(os.tmpdir(), "aigrette-vite-")), "output");
      fs.writeFileSync(this.signal, "");
      let [count, last] = [0, ""];
      run.on("line", () => {
        const { output, written, removed, replacedSources } = /** @type {NonNullable<Run["line"]>} */ (run.line);
        const state = JSON.stringify([!output, replacedSources]);
        const hasChanged = state !== last || written?.length > 0 || removed?.length > 0;
        if (count++ > 0 && hasChanged && this.signal) fs.writeFileSync(this.signal, String(count));
        last = state;
      });
    }
    return /** @type {Run} */ (this.run).until(() => true);
  }

  /** The path under which the page asks for the output, with no final slash. */
  mount() {
    const base = this.run?.output && baseOf(this.run.output);
    if (base === undefined || isElsewhere(base)) return undefined;
    return new URL(base, `http://host${this.config.base}`).pathname.slice(0, -1);
  }

  stop() {
    this.run?.stop();
    if (this.signal) fs.rmSync(path.dirname(this.signal), { recursive: true, force: true });
    this.signal = "";
  }
}

/**
 * Vite bundles each worker with plugins of its own. This one gives the worker the output of the page's build.
 * @type {(session: () => Session) => import("vite").Plugin}
 */
function workerPlugin(session) {
  // The top of the bundle is known only once the worker's file has a name. A long placeholder keeps source maps right.
  const TOP = "__AIGRETTE_TOP_OF_THE_BUNDLE__".padEnd(120, "_");
  return {
    name: WORKER_PLUGIN,
    enforce: "pre",
    resolveId: (id) => (id === MODULE ? RESOLVED : undefined),
    load(id) {
      const { run, config } = session();
      if (id !== RESOLVED || !run?.output) return undefined;
      return moduleOf(run.output, config.base.startsWith(".") ? TOP : undefined);
    },
    renderChunk(code, { fileName }, { format }) {
      if (!code.includes(TOP)) return null;
      const up = "../".repeat(fileName.split("/").length - 1) || "./";
      const top = `new URL("${up}", ${format === "es" ? "import.meta.url" : "self.location.href"})`;
      return { code: code.replaceAll(TOP, top.padEnd(TOP.length)), map: null };
    },
  };
}

/** @type {(options?: Options) => import("vite").Plugin} */
export default function aigrette(options = {}) {
  /** @type {WeakMap<Config, Session>} */
  const sessions = new WeakMap();
  /** @type {Session} */
  let latest;
  const sessionOf = (/** @type {Config | undefined} */ config) => (config && sessions.get(config)) ?? latest;
  /** @type {(context: { environment?: import("vite").Environment }) => Session} Vite 5 has no environments. */
  const sessionIn = ({ environment }) => sessionOf(environment?.getTopLevelConfig());

  return {
    name: "aigrette",

    config: ({ server }) => ({
      // `watch: null` turns Vite's watcher off.
      ...(server?.watch !== null && { server: { watch: { ignored: ["**/.aigrette/**"] } } }),
      worker: { plugins: () => [workerPlugin(() => latest)] },
    }),

    configResolved(config) {
      // If the user lists this plugin for workers too, the page's plugin has done the work.
      if (!latest || !config.isWorker) sessions.set(config, (latest = new Session(options, config)));
    },

    async configureServer(server) {
      const session = sessionOf(server.config);
      await session
        .serve()
        .until(({ url }) => url)
        .then(() => session.mount())
        .catch((error) => (session.stop(), Promise.reject(error)));
      server.middlewares.use((request, response, next) => {
        const [url, mount, origin, { base }] = [request.url ?? "", session.mount(), session.run?.line?.url, session.config];
        const head = url.startsWith(`${base}.aigrette/`) ? base : mount !== undefined && `${mount}/`;
        const [rest, isOurs] = [url.slice(head ? head.length : 0), head && url.startsWith(head)];
        if (origin && isOurs) pass(request, response, new URL(origin + rest), mount ?? "");
        else next();
      });
    },

    async transformIndexHtml(_html, { server }) {
      const session = sessionOf(server?.config);
      let { run } = session;
      if (!server || !run) return [];
      const { path: folder = "", manifests = {} } = run.output ?? {};
      // A build has put its own files in the place of ours.
      if (!Object.values(manifests).every((file) => fs.existsSync(path.join(folder, file)))) {
        run.stop();
        run = session.serve();
      }
      const { url } = await run.until((line) => line.url);
      /** @type {{ version: number }} */
      const { version } = await (await fetch(`${url}.aigrette/news`)).json();
      await run.until((line) => (line.version ?? 0) >= version);
      const module = server.moduleGraph.getModuleById(RESOLVED);
      if (module) server.moduleGraph.invalidateModule(module);
      const { base } = session.config;
      const scripts = [
        { src: `${base}.aigrette/client.js?${version}`, "data-mount": session.mount() ?? "" },
        { src: `${base}@id/__x00__${ENGINES_MODULE}`, type: "module" },
      ];
      return scripts.map((attrs) => ({ tag: "script", attrs, injectTo: "head-prepend" }));
    },

    async buildStart() {
      const session = sessionIn(this);
      const config = this.environment?.getTopLevelConfig() ?? session.config;
      if (config.command !== "build" || config.plugins.some(({ name }) => name === WORKER_PLUGIN)) return;
      if (config.build.watch && !config.isWorker) {
        const line = session.follow();
        this.addWatchFile(session.signal);
        if (!(await line).output) this.error("Aigrette's build failed; see its messages");
      } else if ((await session.start("publish").ended) !== 0 || !session.run?.output) {
        this.error("`aigrette publish` failed; see its messages");
      }
    },

    resolveId: (id) => (id === MODULE || id === ENGINES_MODULE ? `\0${id}` : undefined),

    load(id) {
      if (!id.startsWith(RESOLVED)) return undefined;
      const { run, config, project } = sessionIn(this);
      if (id !== RESOLVED) return exposeEngines([config.root, project]);
      // The overlay says why there is no output, and the page reloads once there is.
      if (!run?.output) return 'await new Promise(() => {});\nexport const manifests = {};\nexport default "";';
      return moduleOf(run.output);
    },

    writeBundle({ dir }, bundle) {
      const { run, config, project } = sessionIn(this);
      const isServer = this.environment ? this.environment.config.consumer === "server" : config.build.ssr;
      if (!dir || !run?.output || isServer) return;
      // The output goes second, because a source may have the path of a file of the output.
      removeSources(run.output, project, config, dir, bundle);
      copyOutput(run.output, config, dir);
    },

    closeBundle() {
      const session = sessionIn(this);
      // A watched build closes a bundle after each rebuild.
      if (!session.signal) session.stop();
    },

    closeWatcher() {
      sessionIn(this).stop();
    },
  };
}
