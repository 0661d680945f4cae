// `mesh.js` as an ES module.
import "./mesh.js";

export const { phaserMesh, pixiMesh } = Aigrette;
