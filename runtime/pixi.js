// Pixi loads our atlases unaided. This only spares a game from knowing on which page something lies.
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

  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, { wholeSheet }) });
})();
