// What `audio` writes, as Chromium decodes it. formats.test.mjs has the engines that choose it.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { pageWith } from "./art.mjs";
import { aigrette, chain, folderWith, open } from "./harness.mjs";
import { chirp, wav } from "./sounds.mjs";

/** Decodes each sound and its new variant at the source's rate, and compares them. */
async function compared(sounds, options) {
  const resources = Object.keys(sounds).map((url) => ({ name: url, type: "sound", url }));
  const files = Object.fromEntries(Object.entries(sounds).map(([name, [bytes]]) => [name, bytes]));
  const manifest = JSON.stringify({ resources, groups: [] });
  const project = folderWith({ ...files, "a.res.json": manifest, "index.html": pageWith([], ""), "aigrette.toml": chain(`audio\n${options}`) });
  aigrette("publish", project, "--strict");
  const { page } = await open(path.join(project, "dist/publish"));
  const rates = Object.fromEntries(Object.entries(sounds).map(([name, [, rate]]) => [name, rate]));
  return page.evaluate(async (rates) => {
    const results = {};
    for (const { name, variants } of (await (await fetch("a.res.json")).json()).resources) {
      const decode = async ({ url }) => new OfflineAudioContext(1, 1, rates[name]).decodeAudioData(await (await fetch(url)).arrayBuffer());
      const [source, made] = await Promise.all(variants.map(decode));
      let [signal, noise] = [0, 0];
      for (let channel = 0; channel < source.numberOfChannels; channel++) {
        const other = made.getChannelData(Math.min(channel, made.numberOfChannels - 1));
        source.getChannelData(channel).forEach((sample, at) => {
          [signal, noise] = [signal + sample ** 2, noise + (sample - (other[at] ?? 0)) ** 2];
        });
      }
      results[name] = { length: made.length, longer: made.length - source.length, channels: made.numberOfChannels, snr: 10 * Math.log10(signal / noise) };
    }
    return results;
  }, rates);
}

test("an Opus has the length and the timing of its source, in every format and at every rate", async () => {
  const sounds = {
    "48k.wav": [wav(48000, 30001, 300, 500), 48000],
    "packets.wav": [wav(48000, 960 * 20 - 312, 300), 48000],
    "same.wav": [wav(44100, 22051, 440, 440), 44100],
    "odd.wav": [wav(22100, 9999, 250), 22100],
    "low.wav": [wav(8000, 7001, 200), 8000],
    "high.wav": [wav(96000, 40000, 300, 400), 96000],
    "click.wav": [wav(44100, 700, 900), 44100],
    ...Object.fromEntries(["flac", "mp3", "ogg", "m4a", "aac"].map((type) => [`${type}.${type}`, [chirp(type), 44100]])),
  };
  const results = await compared(sounds, "");
  const each = (field) => Object.fromEntries(Object.entries(results).map(([name, result]) => [name, result[field]]));
  // Chromium may round the last sample away as it resamples, and it ends this Vorbis file 128 samples early.
  const isExact = ([name, { length, longer }]) => (/^(flac|mp3|ogg|m4a)/.test(name) ? [30869, 30870].includes(length) : longer === 0);
  assert.deepEqual(Object.entries(results).filter((result) => !isExact(result)), []);
  assert.deepEqual([results["same.wav"].channels, results["48k.wav"].channels, results["odd.wav"].channels], [1, 2, 1]);
  // A sweep that is late by a few samples would fall below this.
  assert.deepEqual(Object.entries(each("snr")).filter(([name, snr]) => snr < (name === "click.wav" ? 8 : 20)), []);
});

test("a FLAC has every sample of its source", async () => {
  const sounds = { "a.wav": [wav(44100, 4096 * 3, 300, 500), 44100], "b.wav": [wav(22100, 4096 + 3, 440, 440), 22100] };
  const exact = (length, channels) => ({ length, longer: 0, channels, snr: Infinity });
  assert.deepEqual(await compared(sounds, 'encoding = "flac"'), { "a.wav": exact(4096 * 3, 2), "b.wav": exact(4096 + 3, 1) });
});
