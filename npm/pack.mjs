// Writes the tarballs of `aigrette` and of this machine's program, with their checksums. `tools/npm-packages` runs it.
// usage: node npm/pack.mjs PROGRAM DIR [--release]
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { ROOT, TARGETS, notices } from "./licences.mjs";

/** What a user downloads, in bytes, and the newest glibc 2.x that the Linux program may need. */
const LARGEST_DOWNLOAD = 15e6;
const GLIBC = 28;

const [program, out] = process.argv.slice(2, 4).map((given) => path.resolve(given));
const isRelease = process.argv[4] === "--release";
const platform = /** @type {keyof typeof TARGETS} */ (`${process.platform}-${process.arch}`);
const { version, license, exports } = JSON.parse(fs.readFileSync(path.join(ROOT, "runtime/package.json"), "utf8"));

/** @type {(holds: boolean, message: string) => void} */
function check(holds, message) {
  if (holds) return;
  console.error(`tools/npm-packages: ${message}`);
  process.exit(1);
}

/**
 * The same tarball, 6% smaller: the gzip of Aigrette's own command `compress` is better than that of npm.
 * @type {(tarball: string, folder: string) => Buffer}
 */
function recompressed(tarball, folder) {
  fs.writeFileSync(path.join(folder, "package.tar"), gunzipSync(fs.readFileSync(tarball)));
  const config = `input = ["package.tar"]\npublish.commands = [{ use = "compress", formats = ["gzip"], effort = "max" }]\n`;
  fs.writeFileSync(path.join(folder, "aigrette.toml"), config);
  execFileSync(program, ["publish", "--no-cache"], { cwd: folder, stdio: "pipe" });
  return fs.readFileSync(path.join(folder, "dist/publish/package.tar.gz"));
}

/**
 * Packs a folder that has this package.json, Aigrette's licences, and what `fill` puts there. It gives the tarball's bytes.
 * @type {(manifest: object, fill: (folder: string) => void) => number}
 */
function pack(manifest, fill) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "aigrette-package-"));
  try {
    fill(folder);
    for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) fs.copyFileSync(path.join(ROOT, name), path.join(folder, name));
    fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    // On Windows npm is a script, which needs a shell. So the command line has no path.
    execSync("npm pack --loglevel=error", { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
    const [name] = fs.readdirSync(folder).filter((file) => file.endsWith(".tgz"));
    const bytes = isRelease ? recompressed(path.join(folder, name), folder) : fs.readFileSync(path.join(folder, name));
    fs.writeFileSync(path.join(out, name), bytes);
    fs.writeFileSync(path.join(out, `${name}.sha256`), `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`);
    console.log(`${path.join(out, name)}: ${(bytes.length / 1e6).toFixed(2)} MB`);
    return bytes.length;
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

check(platform in TARGETS, `there is no package for ${platform}; add it to TARGETS in npm/licences.mjs`);
const said = execFileSync(program, ["--version"], { encoding: "utf8" }).trim();
check(said === `aigrette ${version}`, `the program is ${said}, and runtime/package.json has ${version}; make them agree`);
if (isRelease && process.platform === "linux") {
  const text = fs.readFileSync(program, "latin1");
  check(!/\0lib(std)?c\+\+\.so/.test(text), "the program needs a C++ library on the user's machine; link it with Zig");
  const needed = [...text.matchAll(/\0GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor));
  check(Math.max(...needed) <= GLIBC, `the program needs glibc 2.${Math.max(...needed)}, and must run on 2.${GLIBC}`);
}
fs.mkdirSync(out, { recursive: true });

const main = {
  name: "aigrette",
  version,
  description: "An asset pipeline for 2D games: atlases, content-hashed names, and manifests that point at them",
  keywords: ["gamedev", "atlas", "assets", "phaser", "pixi", "egret", "vite-plugin"],
  license,
  engines: { node: ">=20.1" },
  bin: { aigrette: "launcher.cjs" },
  exports,
  optionalDependencies: Object.fromEntries(Object.keys(TARGETS).map((name) => [`@aigrette/${name}`, version])),
};
const mainBytes = pack(main, (folder) => {
  fs.cpSync(path.join(ROOT, "runtime"), folder, { recursive: true });
  fs.cpSync(path.join(ROOT, "docs"), path.join(folder, "docs"), { recursive: true, filter: (file) => !file.endsWith(".png") });
  for (const name of ["npm/launcher.cjs", "npm/binary.cjs", "npm/README.md", "CHANGELOG.md", "aigrette.schema.json"])
    fs.copyFileSync(path.join(ROOT, name), path.join(folder, path.basename(name)));
});

const own = {
  name: `@aigrette/${platform}`,
  version,
  description: `The program of the package aigrette, for ${platform}`,
  license,
  os: [process.platform],
  cpu: [process.arch],
  ...(process.platform === "linux" && { libc: ["glibc"] }),
  // Yarn cannot start a program that lies in its zip archives.
  preferUnplugged: true,
};
const ownBytes = pack(own, (folder) => {
  const copy = path.join(folder, process.platform === "win32" ? "aigrette.exe" : "aigrette");
  fs.copyFileSync(program, copy);
  fs.chmodSync(copy, 0o755);
  fs.writeFileSync(path.join(folder, "THIRD-PARTY-LICENSES.txt"), notices(TARGETS[platform]));
});
check(!isRelease || mainBytes + ownBytes <= LARGEST_DOWNLOAD, `the download is over ${LARGEST_DOWNLOAD / 1e6} MB`);
