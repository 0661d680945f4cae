// Decodes the PCT texts on standard input, or the specification's examples, with Phaser and with our runtime.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import "../../runtime/pct.js";

const require = createRequire(import.meta.url);
const phaser = path.dirname(require.resolve("phaser/package.json"));
const decodeWithPhaser = require(path.join(phaser, "src/textures/parsers/PCTDecode.js"));

function examples() {
  const title = "Phaser Compact Texture Atlas Format Specification";
  const specification = readFileSync(path.join(phaser, "docs", title, `${title}.md`), "utf8").replaceAll("\r", "");
  return [...specification.matchAll(/### Example \d[^`]*```\n([^`]*)```/g)].map((match) => match[1]);
}

function decode(text) {
  const theirs = Object.entries(decodeWithPhaser(text).frames).map(([name, f]) => [
    name,
    [f.page, f.x, f.y, f.w, f.h, f.sourceW, f.sourceH, f.trimX, f.trimY],
  ]);
  const ours = Aigrette.decodePct(text).flatMap(({ frames }, page) =>
    [...frames].map(([name, f]) => [
      name,
      [page, f.x, f.y, f.width, f.height, f.sourceWidth, f.sourceHeight, f.offsetX, f.offsetY],
    ]),
  );
  return { text, phaser: Object.fromEntries(theirs), runtime: Object.fromEntries(ours) };
}

const input = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify((input === "specification" ? examples() : input).map(decode)));
