// `pixi.js` as an ES module.
import "./pixi.js";

export const { installPixi, timedAnimation, wholeSheet } = Aigrette;
