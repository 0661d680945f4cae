// `pixi.js` as an ES module.
import "./pixi.js";

export const { timedAnimation, wholeSheet } = Aigrette;
