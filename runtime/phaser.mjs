// `phaser.js` as an ES module.
import "./phaser.js";

export const { installPhaser } = Aigrette;
