/// <reference path="./aigrette.d.ts" />
export const installPixi: typeof Aigrette.installPixi;
export const timedAnimation: typeof Aigrette.timedAnimation;
export const wholeSheet: typeof Aigrette.wholeSheet;
