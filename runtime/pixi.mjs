// `pixi.js` as an ES module.
import "./pixi.js";

export const { wholeSheet } = Aigrette;
