/// <reference path="./aigrette.d.ts" />
export const timedAnimation: typeof Aigrette.timedAnimation;
export const wholeSheet: typeof Aigrette.wholeSheet;
