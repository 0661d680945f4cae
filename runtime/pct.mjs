// `pct.js` as an ES module.
import "./pct.js";

export const { decodePct } = Aigrette;
