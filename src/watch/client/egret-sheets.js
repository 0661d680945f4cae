// Compares the sheets and PCT atlases that an Egret game has loaded with their new versions, to find where each frame is now.
// Egret has two loaders, `res` and `assetsmanager`, which keep different records. So this script reads the files themselves.
/* global Aigrette */
/* exported egretTexts, isEgretDescriptor, movedFrames */

/**
 * @typedef {object} SheetFrame
 * @property {string} name
 * @property {string} page The origin of its atlas page.
 * @property {number[]} numbers Its rectangle, its offset and its untrimmed size, as `createTexture` takes them.
 * @property {string} [grid] Its nine-slice centre.
 *
 * @typedef {{ from: SheetFrame, to: SheetFrame }} FrameMove
 * @typedef {(url: string) => string} OriginOf The name that a file has in every build.
 */

/** @type {Map<string, string>} The descriptors and res manifests that the game has loaded, by their URLs. */
const egretTexts = new Map();

/** @type {(text: unknown) => boolean} */
const isEgretDescriptor = (text) => typeof text === "string" && /^PCT:|"(frames|resources)"\s*:/.test(text);

/** @type {(text: string) => Engine} */
function jsonOrEmpty(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

/**
 * The frames of a sheet or a PCT atlas. Any other file has none.
 * @type {(url: string, text: string, scale: number, originOf: OriginOf) => SheetFrame[]}
 */
function framesIn(url, text, scale, originOf) {
  /** @type {(file: string) => string} */
  const pageOf = (file) => originOf(new URL(file, new URL(url, document.baseURI)).href);
  if (text.startsWith("PCT:")) {
    return Aigrette.decodePct(text).flatMap(({ file, frames }) =>
      [...frames].map(([name, { x, y, width, height, offsetX, offsetY, sourceWidth, sourceHeight }]) => {
        const pixels = [x, y, width, height, offsetX, offsetY, sourceWidth, sourceHeight];
        return { name, page: pageOf(file), numbers: pixels.map((each) => each * scale) };
      }),
    );
  }
  const { file, frames } = jsonOrEmpty(text);
  if (typeof file !== "string") return [];
  return Object.entries(frames ?? {}).map(([name, frame]) => {
    const { x, y, w, h, offX = 0, offY = 0, sourceW = offX + w, sourceH = offY + h, scale9grid } = frame;
    return { name, page: pageOf(file), numbers: [x, y, w, h, offX, offY, sourceW, sourceH], grid: scale9grid };
  });
}

/**
 * The game keeps the res manifest that it has read. That manifest must still lead to every frame that is not loaded yet.
 * @type {(before: string, after: string, loaded: Set<string>) => void}
 */
function checkManifest(before, after, loaded) {
  const [old, fresh] = [before, after].map((text) => {
    const { resources } = jsonOrEmpty(text);
    const facts = (Array.isArray(resources) ? resources : []).map(({ name, subkeys, scale9grid, scale9grids }) => {
      const unloaded = String(subkeys ?? "").split(",").filter((key) => !loaded.has(key));
      return JSON.stringify([name, unloaded.sort(), scale9grid, scale9grids]);
    });
    return facts.sort().join();
  });
  if (old !== fresh) throw new Error("the res manifest has other sheets, subkeys or nine-slice borders");
}

/**
 * Loads the descriptors that changed, and gives the old and the new place of each frame in them.
 * @type {(renew: Renew, scale: number, originOf: OriginOf) => Promise<{ moves: FrameMove[], pages: Set<string> }>}
 */
async function movedFrames(renew, scale, originOf) {
  const loads = [...egretTexts].map(async ([url, before]) => {
    const renewal = renew(url);
    const after = renewal ? await (await fetch(renewal.url)).text() : before;
    egretTexts.set(url, after);
    const [old, fresh] = [before, after].map((text) => framesIn(url, text, scale, originOf));
    return { before, after, old, fresh: new Map(fresh.map((frame) => [frame.name, frame])) };
  });
  const all = await Promise.all(loads);
  const changed = all.filter(({ before, after }) => before !== after);

  // Each page of an atlas in Egret's format is a sheet of its own, and a frame can move from one sheet to another.
  /** @type {Map<string, SheetFrame>} */
  const arrivals = new Map();
  for (const { old, fresh } of changed) {
    const names = new Set(old.map(({ name }) => name));
    for (const [name, frame] of fresh) if (!names.has(name)) arrivals.set(name, frame);
  }
  const moves = changed.flatMap(({ old, fresh }) =>
    old.map((from) => {
      const to = fresh.get(from.name) ?? arrivals.get(from.name);
      if (!to) throw new Error(`the frame "${from.name}" is gone, or is on a sheet that is not loaded`);
      return { from, to };
    }),
  );
  const loaded = new Set(moves.map(({ from }) => from.name));
  const added = [...arrivals.keys()].find((name) => !loaded.has(name));
  if (added !== undefined) throw new Error(`the frame "${added}" is new on its sheet`);
  for (const { before, after } of changed) checkManifest(before, after, loaded);
  return { moves, pages: new Set(all.flatMap(({ old }) => old.map(({ page }) => page))) };
}
