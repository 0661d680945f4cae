/// <reference path="./aigrette.d.ts" />
export const installPhaser: typeof Aigrette.installPhaser;
export type PhaserOptions = Aigrette.PhaserOptions;
