// The licences of the crates that are linked into the program. Run as a script, it only checks them, for every platform.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {{ name: string, version: string, license: string | null, authors: string[], repository: string | null, manifest_path: string }} Crate */

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Rust's target for each of npm's platforms. */
export const TARGETS = {
  "darwin-arm64": "aarch64-apple-darwin",
  "darwin-x64": "x86_64-apple-darwin",
  "linux-arm64": "aarch64-unknown-linux-gnu",
  "linux-x64": "x86_64-unknown-linux-gnu",
  "win32-arm64": "aarch64-pc-windows-msvc",
  "win32-x64": "x86_64-pc-windows-msvc",
};

/** Permissive licences, and MPL-2.0, which covers only the crate's own files. */
const ALLOWED = "0BSD Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 CC0-1.0 IJG ISC MIT MIT-0 MPL-2.0 Unicode-3.0 Unlicense Zlib".split(" ");

/** @type {Record<string, string>} What the licence file says, for each version of a crate that names no licence. */
const READ_FROM_FILE = { "quantizr 1.4.3": "MIT" };

/** @type {(...args: string[]) => string} Runs Cargo with the features of the packaged program. */
const cargo = (...args) => execFileSync("cargo", [...args, "--features=gpu", "--locked", "--quiet"], { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 28 });

/**
 * Whether an SPDX expression, such as `(MIT OR GPL-2.0) AND Zlib`, leaves a choice of allowed licences only.
 * @type {(expression: string) => boolean}
 */
export function isAllowed(expression) {
  const inner = /\(([^()]*)\)/.exec(expression);
  if (inner) return isAllowed(expression.replace(inner[0], isAllowed(inner[1]) ? "MIT" : "none"));
  const isKnown = (/** @type {string} */ name) => ALLOWED.includes(name.trim().replace(/ WITH LLVM-exception$/, ""));
  return expression.split(/ OR |\//).some((choice) => choice.split(" AND ").every(isKnown));
}

/**
 * The crates in the programs for these targets. It throws if the licence of one is not allowed.
 * @type {(targets: string[]) => Crate[]}
 */
function linkedCrates(targets) {
  const flags = ["--package=aigrette", "--edges=normal,no-proc-macro", "--prefix=none", ...targets.map((one) => `--target=${one}`)];
  const linked = new Set(cargo("tree", ...flags).match(/^\S+ v\S+/gm));
  /** @type {Crate[]} */
  const all = JSON.parse(cargo("metadata", "--format-version=1")).packages;
  const crates = all.filter(({ name, version }) => name !== "aigrette" && linked.has(`${name} v${version}`));
  for (const crate of crates) crate.license ??= READ_FROM_FILE[`${crate.name} ${crate.version}`];
  const refused = crates.filter(({ license }) => !isAllowed(license ?? "none"));
  if (refused.length > 0 || crates.length === 0) {
    const list = refused.map(({ name, license }) => `${name} (${license ?? "no SPDX licence"})`).join(", ");
    throw new Error(`These crates have licences that Aigrette cannot ship: ${list}. Use other crates, or turn off the features that need them.`);
  }
  return crates;
}

/**
 * The texts of a crate's licence files, including those of C libraries inside it.
 * @type {(crate: Crate) => string[]}
 */
function textsOf({ manifest_path, license, authors, name }) {
  const folder = path.dirname(manifest_path);
  const isNotice = (/** @type {string} */ file) =>
    /(^|[\\/])((un)?licen[cs]es?|copying|copyright|notice|patents)([\\/._-]|$)/i.test(file) &&
    !/^(tests?|benches|examples|testdata)[\\/]|\.(rs|toml|py|sh)$/.test(file) &&
    fs.statSync(path.join(folder, file)).isFile();
  const files = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(isNotice).sort();
  const texts = files.map((file) => fs.readFileSync(path.join(folder, file), "utf8").replaceAll("\r\n", "\n").trim());
  if (files.some((file) => !/^vendor/.test(file)) || !license?.includes("MIT")) return texts;
  // Some crates name their licence and leave out its text.
  const mit = fs.readFileSync(path.join(ROOT, "LICENSE-MIT"), "utf8").trim();
  return [mit.replace(/^Copyright .*/m, () => `Copyright (c) ${authors.join(", ") || `the authors of ${name}`}`), ...texts];
}

/**
 * The text of THIRD-PARTY-LICENSES.txt.
 * @type {(target: string) => string}
 */
export function notices(target) {
  const crates = linkedCrates([target]);
  /** @type {Map<string, string[]>} The crates that have each text. */
  const holders = new Map();
  for (const crate of crates)
    for (const text of new Set(textsOf(crate))) holders.set(text, [...(holders.get(text) ?? []), crate.name]);
  const rule = `\n\n${"=".repeat(100)}\n`;
  const head = `The program contains Rust's standard library (MIT OR Apache-2.0, Copyright The Rust Project Contributors) and the crates below.
Aigrette uses each crate unchanged. Its source code is in the Rust crate of that name and version, and in its repository.
This software is based in part on the work of the Independent JPEG Group.\n`;
  const list = crates.map(({ name, version, license, repository }) => `${name} ${version}: ${license}  ${repository ?? ""}`.trim());
  const texts = [...holders].map(([text, names]) => `${names.join(", ")}\n\n${text}`);
  return `${[[head, ...list].join("\n"), ...texts].join(rule)}\n`;
}

if (path.resolve(process.argv[1]) === fileURLToPath(import.meta.url))
  console.log(`The licences of all ${linkedCrates(Object.values(TARGETS)).length} linked crates are allowed.`);
