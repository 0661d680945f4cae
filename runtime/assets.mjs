// `assets.js` as an ES module.
import "./pct.js";
import "./assets.js";

export const { loadConfig, loadGroup, loadAsset, getAsset, getFrame, getAnimation } = Aigrette;
