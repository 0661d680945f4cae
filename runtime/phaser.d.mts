/// <reference path="./aigrette.d.ts" />
export const installPhaser: typeof Aigrette.installPhaser;
export const phaserMesh: typeof Aigrette.phaserMesh;
export type PhaserOptions = Aigrette.PhaserOptions;
