// Swaps textures in a running Pixi game. Sprites hold on to their Texture objects, so those stay, and get new insides.
// Whatever it cannot swap safely is an exception, and the page reloads.
/* global decodedImage */
/* exported pixiRenderers, swapInPixi */

/** @type {Set<Engine>} */
const pixiRenderers = new Set();

// Pixi tells its developer tools of each renderer in this way.
const toldBefore = Reflect.get(window, "__PIXI_RENDERER_INIT__");
Reflect.set(window, "__PIXI_RENDERER_INIT__", (/** @type {Engine[]} */ ...told) => {
  pixiRenderers.add(told[0]);
  toldBefore?.(...told);
});

/**
 * Has Pixi's own parser read the descriptor again, and moves the results into the textures that sprites hold.
 * @type {(pixi: Engine, sheet: Engine, data: Engine) => void}
 */
function recut(pixi, sheet, data) {
  const fresh = new pixi.Spritesheet({ texture: new pixi.Texture({ source: sheet.textureSource }), data }).parseSync();
  if (Object.keys(fresh).sort().join() !== Object.keys(sheet.textures).sort().join())
    throw new Error("frames have moved between the pages of an atlas");
  for (const [name, texture] of Object.entries(sheet.textures)) {
    const { frame, orig, trim, rotate, defaultAnchor, defaultBorders } = fresh[name];
    Object.assign(texture, { frame, orig, trim, rotate, defaultAnchor, defaultBorders }).update();
    fresh[name].destroy();
  }
  sheet.data = data;
}

/**
 * Loads what is new for one asset, and gives the step that puts it in place.
 * @type {(pixi: Engine, asset: Engine, renewal: { url: string, made: boolean }) => Promise<() => void>}
 */
async function prepareAsset(pixi, asset, { url }) {
  if (asset instanceof pixi.Spritesheet) {
    const data = await (await fetch(url)).json();
    return () => recut(pixi, asset, data);
  }
  if (!(asset instanceof pixi.Texture)) return () => {};
  const image = await decodedImage(url);
  const picture = asset.source.resource instanceof ImageBitmap ? await createImageBitmap(image) : image;
  return () => Object.assign(asset.source, { resource: picture }).update();
}

/** @type {(object: Engine) => void} */
function redraw(object) {
  // One of `pixiMesh` takes its triangles anew.
  if (object.geometry && object.frameName) object.setFrame?.(object.frameName);
  if (object.texture) object.onViewUpdate?.();
  object.children?.forEach(redraw);
}

/** @type {(renew: Renew) => Promise<void>} */
async function swapInPixi(renew) {
  /** @type {Engine} */
  const pixi = Reflect.get(window, "PIXI");
  if (!pixi?.Assets?.loader?.promiseCache) return;
  const loads = Object.entries(pixi.Assets.loader.promiseCache).map(async ([url, { promise }]) => {
    const [asset, renewal] = [await promise, renew(url)];
    if (!renewal) return [];
    if (/\.svg(\?|$)/.test(url)) throw new Error(`${url} was drawn for one size`);
    return [{ isSheet: asset instanceof pixi.Spritesheet, step: await prepareAsset(pixi, asset, renewal) }];
  });
  // Frames are cut from pages that have their new sizes.
  const steps = (await Promise.all(loads)).flat().sort((a, b) => Number(a.isSheet) - Number(b.isSheet));
  steps.forEach(({ step }) => step());
  for (const { lastObjectRendered } of pixiRenderers) redraw(lastObjectRendered ?? {});
}
