// Sounds for tests. The files in tests/sounds hold two sine sweeps of 0.7 s, as ffmpeg encodes them.
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./harness.mjs";

export const chirp = (extension) => fs.readFileSync(path.join(ROOT, `tests/sounds/chirp.${extension}`));

/** A 16-bit WAV with a sweep from each of these pitches, one for each channel. */
export function wav(rate, frames, ...pitches) {
  const [head, samples] = [Buffer.alloc(44), new Int16Array(frames * pitches.length)];
  samples.forEach((_, index) => {
    const time = Math.floor(index / pitches.length) / rate;
    samples[index] = 12000 * Math.sin(2 * Math.PI * (pitches[index % pitches.length] + 200 * time) * time);
  });
  head.write("RIFF    WAVEfmt                     data");
  const words = { 4: 36 + samples.byteLength, 16: 16, 20: 1 | (pitches.length << 16), 24: rate, 40: samples.byteLength };
  Object.assign(words, { 28: rate * 2 * pitches.length, 32: (2 * pitches.length) | (16 << 16) });
  for (const [at, word] of Object.entries(words)) head.writeUInt32LE(word, Number(at));
  return Buffer.concat([head, Buffer.from(samples.buffer)]);
}
