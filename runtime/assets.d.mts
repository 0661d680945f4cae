/// <reference path="./aigrette.d.ts" />
export const loadConfig: typeof Aigrette.loadConfig;
export const loadGroup: typeof Aigrette.loadGroup;
export const loadAsset: typeof Aigrette.loadAsset;
export const getAsset: typeof Aigrette.getAsset;
export const getFrame: typeof Aigrette.getFrame;
export const getAnimation: typeof Aigrette.getAnimation;
export type Animation = Aigrette.Animation;
export type Frame = Aigrette.Frame;
