/// <reference path="./aigrette.d.ts" />
export const phaserMesh: typeof Aigrette.phaserMesh;
export const pixiMesh: typeof Aigrette.pixiMesh;
