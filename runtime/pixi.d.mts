/// <reference path="./aigrette.d.ts" />
export const wholeSheet: typeof Aigrette.wholeSheet;
