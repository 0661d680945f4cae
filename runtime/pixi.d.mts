/// <reference path="./aigrette.d.ts" />
export const pixiMesh: typeof Aigrette.pixiMesh;
export const wholeSheet: typeof Aigrette.wholeSheet;
