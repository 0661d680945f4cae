// Pixi loads our atlases unaided. This spares a game from knowing on which page something lies, reads the timing
// that Pixi ignores, and tells Pixi which GPU textures are premultiplied.
(() => {
  "use strict";

  /** @type {typeof Aigrette.wholeSheet} */
  function wholeSheet(sheet) {
    const pages = [sheet, ...sheet.linkedSheets];
    return {
      textures: Object.assign({}, ...pages.map((page) => page.textures)),
      animations: Object.assign({}, ...pages.map((page) => page.animations)),
    };
  }

  /** @type {typeof Aigrette.timedAnimation} */
  function timedAnimation(sheet, name) {
    const page = [sheet, ...sheet.linkedSheets].find(({ data }) => data.animations?.[name]);
    if (!page) throw new Error(`Aigrette: the atlas has no animation "${name}"`);
    const frames = /** @type {Record<string, { duration?: number }>} */ (page.data.frames);
    const repeat = /** @type {{ repeats?: Record<string, number> }} */ (page.data.meta).repeats?.[name];
    const keys = page.data.animations?.[name] ?? [];
    const once = keys.map((key) => ({ texture: page.textures[key], time: frames[key].duration ?? 1000 / 24 }));
    return { textures: Array.from({ length: (repeat ?? 0) + 1 }, () => once).flat(), loop: repeat === undefined };
  }

  /** @type {WeakSet<object>} */
  const installed = new WeakSet();

  /** @type {typeof Aigrette.installPixi} */
  function installPixi({ loadKTX }) {
    if (installed.has(loadKTX)) return;
    installed.add(loadKTX);
    const { load } = loadKTX;
    loadKTX.load = async (...args) => {
      const texture = await load?.apply(loadKTX, args);
      // The blocks are a view of the whole file, whose header says whether they are premultiplied.
      const [{ buffer, byteOffset }] = texture.source.resource;
      const header = new TextDecoder().decode(new Uint8Array(buffer, 0, byteOffset));
      if (header.includes("AigretteAlpha\0premultiplied")) texture.source.alphaMode = "premultiplied-alpha";
      return texture;
    };
  }

  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, { installPixi, timedAnimation, wholeSheet }) });
})();
