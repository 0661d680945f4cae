// Finds the program for the launcher and the Vite plugin. It is CommonJS because Node loads that sooner.
const fs = require("node:fs");
const path = require("node:path");

const FROM_SOURCE = `To build Aigrette from source, install Rust and a C compiler, and run \`cargo install --locked --path .\` in Aigrette's source folder.
Then set the environment variable AIGRETTE to the path of that program.`;

/** @type {(file: string) => any} */
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, ""));

/**
 * The program that the nearest package.json names as `"aigrette": { "binary": "tools/target/release/my-tools" }`.
 * @type {(folder: string) => string | undefined}
 */
function projectBinary(folder) {
  const file = path.join(folder, "package.json");
  if (!fs.existsSync(file)) return folder === path.dirname(folder) ? undefined : projectBinary(path.dirname(folder));
  let named;
  try {
    named = readJson(file).aigrette?.binary;
  } catch (cause) {
    throw new Error(`${file} cannot be read: ${/** @type {Error} */ (cause).message}\nCorrect the file.`, { cause });
  }
  if (named === undefined) return undefined;
  const found = ["", ".exe"].map((ending) => path.resolve(folder, `${named}${ending}`)).find(fs.existsSync);
  if (found) return found;
  throw new Error(
    `${file} names the program ${named}, which does not exist.\nBuild it with \`cargo build --release\`, or correct \`aigrette.binary\`.`,
  );
}

/** @type {() => string} */
function packagedBinary() {
  const { version, optionalDependencies } = readJson(path.join(__dirname, "package.json"));
  const platform = `${process.platform}-${process.arch}`;
  const name = `@aigrette/${platform}`;
  if (!(name in optionalDependencies)) throw new Error(`Aigrette has no ready-made program for ${platform}.\n${FROM_SOURCE}`);
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch (cause) {
    const libc = process.platform === "linux" ? " The package needs glibc, so it is not installed on Alpine Linux." : "";
    const remedy = `Run \`npm install\` on this machine, without \`--omit=optional\`.${libc}`;
    throw new Error(`The package ${name}, which holds Aigrette's program, is not installed.\n${remedy}\n${FROM_SOURCE}`, { cause });
  }
  const installed = readJson(manifest).version;
  if (installed !== version)
    throw new Error(`The package aigrette has the version ${version}, but ${name} has ${installed}.\nInstall the same version of both.`);
  return path.join(path.dirname(manifest), process.platform === "win32" ? "aigrette.exe" : "aigrette");
}

/**
 * The program for the project in this folder. The error's message has the cause and the remedy.
 * @type {(folder: string) => string}
 */
exports.findBinary = (folder) => process.env.AIGRETTE || projectBinary(folder) || packagedBinary();
exports.FROM_SOURCE = FROM_SOURCE;
