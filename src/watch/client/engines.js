// What the scripts for all engines share.
/* exported decodedImage, whenSet */

/**
 * The engine is whichever version the page loads, so its objects have no types here.
 * @typedef {any} Engine
 * @typedef {(url: string) => { url: string, made: boolean } | undefined} Renew Where a file is now, if it changed.
 */

/**
 * Calls `take` with each new value of a property, such as the global `Phaser`. This script runs before the engine's own, so
 * `take` can wrap the engine's loader before the game uses it.
 * @type {(owner: Engine, name: string, take: (value: Engine) => void) => void}
 */
function whenSet(owner, name, take) {
  let value = owner[name];
  if (value) take(value);
  Reflect.defineProperty(owner, name, {
    configurable: true,
    get: () => value,
    set(next) {
      if (next !== value && (value = next)) take(next);
    },
  });
}

/** @type {(url: string) => Promise<HTMLImageElement>} */
async function decodedImage(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  return image;
}
