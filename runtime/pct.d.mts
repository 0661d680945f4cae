/// <reference path="./aigrette.d.ts" />
export const decodePct: typeof Aigrette.decodePct;
export type Page = Aigrette.Page;
