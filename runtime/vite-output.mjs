// Where the game finds Aigrette's output, and how that output gets into Vite's bundle.
import fs from "node:fs";
import path from "node:path";

/** @typedef {import("./vite-program.mjs").Output} Output */

/** @type {(output: Output) => string} */
export function baseOf({ baseUrl }) {
  if (baseUrl !== null) return baseUrl;
  throw new Error(
    'The page cannot find the output. In aigrette.toml set `root = "public"`, and an `out` inside it for both [build] and [publish]',
  );
}

/** @type {(url: string) => boolean} */
export const isElsewhere = (url) => /^([a-z][a-z\d+.-]*:|\/\/)/i.test(url);

/** The expression for the URL that relative URLs start from. A worker has no document, and server code has no location. */
const PAGE = 'globalThis.document?.baseURI ?? globalThis.location?.origin ?? "http://localhost/"';

/**
 * The code of `virtual:aigrette`. Its URLs are whole, and so stay the same whatever path the engine's loader has.
 * @type {(output: Output, from?: string) => string}
 */
export function moduleOf(output, from = PAGE) {
  const urls = Object.entries(output.manifests).map(([name, file]) => {
    const url = baseOf(output) + file.split("/").map(encodeURIComponent).join("/");
    return `[${JSON.stringify(name)}]: new URL(${JSON.stringify(url)}, ${from}).href`;
  });
  const only = urls.length === 1 ? "export default Object.values(manifests)[0];" : "";
  return `export const manifests = {${urls.join(", ")}};\n${only}`;
}

/** @type {(way: string) => boolean} */
const leadsOut = (way) => path.isAbsolute(way) || path.normalize(way).split(path.sep)[0] === "..";

/**
 * Puts the output into the bundle in `dir`, without the files that no player needs.
 * @type {(output: Output, config: import("vite").ResolvedConfig, dir: string) => void}
 */
export function copyOutput(output, config, dir) {
  const [base, folder] = [baseOf(output), output.path];
  const isBelow = base.startsWith(config.base) && isElsewhere(base) === isElsewhere(config.base);
  const below = isBelow ? base.slice(config.base.length) : isElsewhere(base) ? ".." : base.replace(/^\/+/, "");
  // Vite has copied the output if it lies in the public folder.
  const copies = [decodeURIComponent(below), config.publicDir ? path.relative(config.publicDir, folder) : ".."];
  const [own, vites] = copies.map((way) => (leadsOut(way) ? "" : path.join(dir, way)));
  if (own) fs.cpSync(folder, own, { recursive: true });
  for (const file of fs.readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (!/(^\.aigrette-output\.json|\.d\.ts)$/.test(file)) continue;
    [own, vites].filter(Boolean).forEach((copy) => fs.rmSync(path.join(copy, file), { force: true }));
  }
}

/**
 * Vite copies the whole public folder. This takes the sources out again that the output replaces, and that no code names.
 * @type {(output: Output, project: string, config: import("vite").ResolvedConfig, dir: string, bundle: object) => void}
 */
export function removeSources({ replacedSources = [] }, project, config, dir, bundle) {
  if (!config.publicDir || !config.build.copyPublicDir || !leadsOut(path.relative(config.publicDir, dir))) return;
  for (const source of replacedSources) {
    let way = path.relative(config.publicDir, path.join(project, source));
    if (leadsOut(way) || way.replaceAll(path.sep, "/") in bundle) continue;
    fs.rmSync(path.join(dir, way), { force: true });
    const isEmpty = (/** @type {string} */ folder) => fs.existsSync(folder) && fs.readdirSync(folder).length === 0;
    while ((way = path.dirname(way)) !== "." && isEmpty(path.join(dir, way))) fs.rmdirSync(path.join(dir, way));
  }
}
