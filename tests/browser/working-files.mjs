// Small Aseprite and SVG files for tests.
import { deflateSync } from "node:zlib";

const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);
const longs = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const text = (name) => Buffer.concat([words(name.length), Buffer.from(name)]);
const sized = (...parts) => Buffer.concat([longs(Buffer.concat(parts).length + 4), ...parts]);

/** The chunk of an Aseprite file that fills the first layer with one colour. */
function cel(width, height, colour) {
  const pixels = deflateSync(Buffer.alloc(width * height * 4, Buffer.from([...colour, 255])));
  return sized(words(0x2005, 0, 0, 0), Buffer.from([255]), words(2, 0), Buffer.alloc(5), words(width, height), pixels);
}

/** An Aseprite file whose frames each have one colour and a duration. Its tag `go` plays them all twice, and its pivot is the top left. */
export function aseprite(width, height, frames) {
  const start = [
    sized(words(0x2004, 1, 0, 0, 0, 0, 0, 255, 0), text("paint")),
    sized(words(0x2018, 1, 0, 0, 0, 0, 0, frames.length - 1), Buffer.from([0]), words(2), Buffer.alloc(10), text("go")),
    sized(words(0x2022), longs(1, 2, 0), text("corner"), longs(0, 0, 0, width, height, 0, 0)),
  ];
  const body = frames.map(([colour, duration], index) => {
    const chunks = [...(index === 0 ? start : []), cel(width, height, colour)];
    return sized(words(0xf1fa, chunks.length, duration, 0), longs(0), ...chunks);
  });
  return sized(words(0xa5e0, frames.length, width, height, 32), longs(1), Buffer.alloc(110), ...body);
}

export const svg = (width, height, body) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${body}</svg>`;
export const square = (side, colour) => svg(side, side, `<rect width="${side}" height="${side}" fill="rgb(${colour})"/>`);

/** The Aseprite file with a cel of one colour in the place of each frame's last chunk, which is its only cel. */
export function repainted(file, colour) {
  const [width, height, frames] = [file.readUInt16LE(8), file.readUInt16LE(10), []];
  for (let frame = 128; frame < file.length; frame += file.readUInt32LE(frame)) {
    let last = frame + 16;
    for (let chunk = 1; chunk < file.readUInt16LE(frame + 6); chunk++) last += file.readUInt32LE(last);
    frames.push(sized(file.subarray(frame + 4, last), cel(width, height, colour)));
  }
  return sized(file.subarray(4, 128), ...frames);
}
