// A small project with every kind of frame: trimmed, untrimmed, duplicate, blank, tiny, nine-slice and oddly named.
import fs from "node:fs";
import path from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { ROOT } from "./harness.mjs";

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** A PNG whose pixels this function gives. Each is repeated `zoom` times both ways. */
export function painted(width, height, pixel, zoom = 1) {
  const stride = 1 + width * zoom * 4;
  const rows = Buffer.alloc(height * zoom * stride);
  for (let y = 0; y < height * zoom; y++) {
    for (let x = 0; x < width * zoom; x++) rows.set(pixel(Math.floor(x / zoom), Math.floor(y / zoom)), y * stride + 1 + x * 4);
  }
  return encode(width * zoom, height * zoom, rows);
}

/** A lopsided, partly translucent pattern inside margins: left, top, right and bottom. */
export const pattern =
  (width, height, [left, top, right, bottom], seed) =>
  (column, row) => {
    const [x, y] = [column - left, row - top];
    if (x < 0 || y < 0 || column >= width - right || row >= height - bottom) return [0, 0, 0, 0];
    return [seed * 53 + x * 6, seed * 97 + y * 7, (x ^ y) & 4 ? 230 : 40, x > y + 12 ? 140 : 255];
  };

export const png = (width, height, margins, seed) => painted(width, height, pattern(width, height, margins, seed));

/** A PNG of one opaque colour. */
export function solid(width, height, colour) {
  const row = [0, ...Array(width).fill([...colour, 255]).flat()];
  return encode(width, height, Buffer.from(Array(height).fill(row).flat()));
}

function encode(width, height, rows) {
  const header = Buffer.from([0, 0, width >> 8, width, 0, 0, height >> 8, height, 8, 6, 0, 0, 0]);
  const chunks = [chunk("IHDR", header), chunk("IDAT", deflateSync(rows)), chunk("IEND", Buffer.alloc(0))];
  return Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...chunks]);
}

const IMAGES = [
  ...Array.from({ length: 12 }, (_, i) => [`hero.walk_${i + 1}`, png(40, 48, [3, 5, 7, 2], i)]),
  ...Array.from({ length: 12 }, (_, i) => [`ui.box${i}`, png(20 + 3 * i, 57 - 2 * i, [i % 3, i % 2, i % 5, i % 4], i)]),
  ["hero.idle", png(40, 48, [3, 5, 7, 2], 0)],
  ["hero.shifted", png(40, 48, [9, 1, 1, 6], 0)],
  ["ui.blank", png(9, 7, [9, 7, 0, 0], 0)],
  ["ui.dot", png(1, 1, [0, 0, 0, 0], 3)],
  ["ui.panel", png(30, 30, [2, 2, 2, 2], 5), { scale9grid: "8,9,10,11" }],
  ["ui.a|b=c", png(21, 21, [1, 0, 0, 1], 6)],
  ["ui.12/鹭 (1).png", png(22, 23, [0, 4, 4, 0], 7)],
  ["loose_png", png(25, 25, [4, 4, 4, 4], 8)],
];

export const NAMES = IMAGES.map(([name]) => name);

export function artFiles() {
  const resources = [
    ...IMAGES.map(([name, , extra], index) => ({ name, type: "image", url: `art/${index}.png`, ...extra })),
    { name: "flap", type: "sound", url: "flap.wav" },
    { name: "level", type: "json", url: "level.json" },
  ];
  const groups = [
    { name: "first", keys: "ui.dot,level" },
    { name: "all", keys: resources.map(({ name }) => name).join(",") },
  ];
  return {
    ...Object.fromEntries(IMAGES.map(([, bytes], index) => [`resource/art/${index}.png`, bytes])),
    "resource/flap.wav": fs.readFileSync(path.join(ROOT, "project-template/resource/sfx/flap.wav")),
    "resource/level.json": '{"lives": 3}',
    "resource/default.res.json": JSON.stringify({ groups, resources }),
  };
}

/** A page with these scripts, and then this code. */
export const pageWith = (scripts, code) =>
  `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body style="margin: 0">
   ${scripts.map((script) => `<script src="${script}"></script>`).join("")}<script>${code}</script>`;

/** Files of the runtime, by their names. */
export const runtime = (...names) =>
  Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(ROOT, "runtime", name))]));
