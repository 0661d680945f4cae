// Swaps textures in a running Phaser game. Sprites hold on to their Texture and Frame objects, so those stay, and
// get new insides. Whatever it cannot swap safely is an exception, and the page reloads.
/* global decodedImage, whenSet */
/* exported phaserGames, swapInPhaser */

/** @type {Engine} */
let engine;
/** @type {Set<Engine>} */
const phaserGames = new Set();
/** @type {WeakMap<object, { url: string, grid?: object, atlas?: { type: string, url?: string } }>} */
const loadedImages = new WeakMap();
/** @type {Map<string, string>} The margins and spacings in each loaded map and asset pack, by its URL. */
const loadedGaps = new Map();
/** @type {WeakMap<Engine, Set<Engine>>} The tilesets that use each texture. */
const tilesetsOf = new WeakMap();

/** @type {(json: unknown) => string} */
const gapsIn = (json) => String(JSON.stringify(json).match(/"(margin|spacing)":\d+/g));

/**
 * Textures do not know their URLs, so the loader is overheard.
 * @type {(phaser: Engine) => void}
 */
function overhear(phaser) {
  const loader = phaser?.Loader?.LoaderPlugin?.prototype;
  if (!loader || engine === phaser) return;
  engine = phaser;
  const complete = loader.fileProcessComplete;
  /** @type {(file: Engine) => string} */
  const urlOf = (file) => file.xhrLoader?.responseURL || file.src;
  loader.fileProcessComplete = /** @this {Engine} @param {Engine} file */ function (file) {
    if (this.systems) phaserGames.add(this.systems.game);
    if (
      file.type === "packfile" &&
      !this.aigrette &&
      /"(images":true|pivots"|scale9grids")/.test(JSON.stringify(file.data))
    )
      console.error(`Aigrette: the pack "${file.key}" needs \`installPhaser\` for its keys, pivots or borders`);
    if (["tilemapJSON", "packfile"].includes(file.type) && file.data) loadedGaps.set(urlOf(file), gapsIn(file.data));
    /** @type {Engine[]} */
    const files = file.multiFile?.files ?? [file];
    const descriptor = files.find(({ type }) => type === "pct" || type === "json");
    const atlas = descriptor && { type: file.multiFile?.type, url: urlOf(descriptor) };
    for (const each of files.filter(({ data, type }) => data instanceof HTMLImageElement && type !== "svg")) {
      loadedImages.set(each.data, { url: urlOf(each), grid: each.type === "spritesheet" ? each.config : undefined, atlas });
    }
    return complete.call(this, file);
  };
  const tileset = phaser.Tilemaps?.Tileset.prototype;
  const setImage = tileset?.setImage;
  if (!setImage) return;
  tileset.setImage = /** @this {Engine} @param {Engine} texture */ function (texture) {
    tilesetsOf.set(texture, (tilesetsOf.get(texture) ?? new Set()).add(this));
    return setImage.call(this, texture);
  };
}

whenSet(window, "Phaser", overhear);

/**
 * Has Phaser's own parser read an atlas's descriptor.
 * @type {(texture: Engine, type: string, text: string) => void}
 */
function parseAtlas(texture, type, text) {
  const { PCT, PCTDecode, JSONArray, JSONHash } = engine.Textures.Parsers;
  if (type === "pctatlas") return PCT(texture, PCTDecode(text));
  const json = JSON.parse(text);
  /** @type {Engine[]} */
  const pages = json.textures ?? [json];
  pages.forEach((page, at) => (Array.isArray(page.frames) ? JSONArray : JSONHash)(texture, at, page));
}

/**
 * Has `parse` cut the texture again, and moves the results into the frames that sprites hold. With `mayGrow` the texture can get
 * more frames, as a sprite sheet does with a new row.
 * @type {(texture: Engine, parse: () => void, mayGrow?: boolean) => void}
 */
function reframe(texture, parse, mayGrow = false) {
  const { frames, frameTotal, firstFrame } = texture;
  texture.frames = {};
  parse();
  const fresh = texture.frames;
  const added = Object.keys(fresh).filter((name) => !frames[name]);
  Object.assign(texture, { frames, frameTotal: frameTotal + added.length, firstFrame });
  if (Object.keys(frames).some((name) => !fresh[name]) || (added.length > 0 && !mayGrow))
    throw new Error(`"${texture.key}" has other frames than its file, perhaps some that the game added`);
  for (const [name, frame] of Object.entries(frames)) {
    const { customPivot, pivotX, pivotY, autoRound, customData } = frame;
    const { vertices, verticesUV, triangles, sourceSize } = fresh[name].customData;
    Object.assign(customData, { vertices, verticesUV, triangles, sourceSize });
    Object.assign(frame, fresh[name], { customPivot, pivotX, pivotY, autoRound, customData });
  }
  for (const name of added) frames[name] = fresh[name];
}

/**
 * Before Phaser 3.80, a source holds the browser's own WebGLTexture.
 * @type {(gl: WebGLRenderingContext, texture: WebGLTexture, image: HTMLImageElement, isPowerOf2: boolean) => void}
 */
function uploadPlainly(gl, texture, image, isPowerOf2) {
  const [target, bound] = [gl.TEXTURE_2D, gl.getParameter(gl.TEXTURE_BINDING_2D)];
  gl.bindTexture(target, Object.assign(texture, { width: image.naturalWidth, height: image.naturalHeight }));
  gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
  gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
  gl.texImage2D(target, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
  if (isPowerOf2) gl.generateMipmap(target);
  else {
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(target, axis, gl.CLAMP_TO_EDGE);
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.getTexParameter(target, gl.TEXTURE_MAG_FILTER));
  }
  gl.bindTexture(target, bound);
}

/**
 * Gives a texture's source another image. Its WebGL texture stays the same object, because tilesets hold that too. Phaser 3 has no
 * method for this, and `updateSource` of Phaser 4 mixes up the two filters.
 * @type {(source: Engine, image: HTMLImageElement) => void}
 */
function upload(source, image) {
  const [{ glTexture, renderer }, { naturalWidth: width, naturalHeight: height }] = [source, image];
  const isPowerOf2 = engine.Math.Pow2.IsSize(width, height);
  Object.assign(source, { source: image, image, width, height, isPowerOf2 });
  if (!glTexture) return;
  if (!glTexture.update) return uploadPlainly(renderer.gl, glTexture, image, isPowerOf2);
  // WebGL 1 draws a texture black if it repeats or has mipmaps, unless its sides are powers of two.
  if (!isPowerOf2) {
    glTexture.wrapS = glTexture.wrapT = renderer.gl.CLAMP_TO_EDGE;
    glTexture.minFilter = glTexture.magFilter;
  }
  const { flipY, wrapS, wrapT, minFilter, magFilter, format } = glTexture;
  glTexture.update(image, width, height, flipY, wrapS, wrapT, minFilter, magFilter, format);
}

/**
 * Loads what is new for one texture, and gives the step that puts it in place.
 * @type {(texture: Engine, renew: Renew) => Promise<(() => void) | undefined>}
 */
async function prepareTexture(texture, renew) {
  /** @type {Engine[]} */
  const sources = [...texture.source, ...texture.dataSource];
  const records = sources.map((source) => loadedImages.get(source.image));
  const renewals = records.map((record) => record && renew(record.url));
  const atlas = records[0]?.atlas;
  const descriptor = atlas?.url ? renew(atlas.url) : undefined;
  if (!descriptor && !renewals.some(Boolean)) return undefined;
  const grid = records[0]?.grid;
  if (!atlas?.url && !grid && texture.frameTotal > 1 && renewals.some((renewal) => renewal?.made))
    throw new Error(`the frames of "${texture.key}" may have moved`);

  const images = await Promise.all(renewals.map((renewal) => renewal && decodedImage(renewal.url)));
  const text = descriptor && (await (await fetch(descriptor.url)).text());
  return () => {
    let isResized = false;
    images.forEach((image, index) => {
      const [source, record] = [sources[index], records[index]];
      if (!image || !record) return;
      const resized =
        image.naturalWidth !== source.image.naturalWidth || image.naturalHeight !== source.image.naturalHeight;
      if (resized && text === undefined && !grid && texture.frameTotal > 1)
        throw new Error(`the frames of "${texture.key}" were cut for another size`);
      isResized ||= resized;
      loadedImages.set(image, record);
      upload(source, image);
      if (resized && index === 0) texture.frames.__BASE.setSize(source.width, source.height);
    });
    const { width, height } = sources[0];
    if (atlas && text !== undefined) reframe(texture, () => parseAtlas(texture, atlas.type, text));
    else if (grid && isResized)
      reframe(texture, () => engine.Textures.Parsers.SpriteSheet(texture, 0, 0, 0, width, height, grid), true);
    // The runtime puts its scale and its settings back.
    texture.customData.aigrette?.settle();
    if (isResized) tilesetsOf.get(texture)?.forEach((tileset) => tileset.setImage(texture));
  };
}

/** @type {(objects: Engine[]) => Engine[]} */
const withChildren = (objects) =>
  objects.flatMap((each) => [each, ...(Array.isArray(each.list) ? withChildren(each.list) : [])]);

/**
 * A repaint can decide whether the command `tileset` extrudes an image. The game has read the margin and the spacing already.
 * @type {(renew: Renew) => Promise<void>}
 */
async function checkGaps(renew) {
  for (const [url, gaps] of loadedGaps) {
    const renewal = renew(url);
    if (renewal && gapsIn(await (await fetch(renewal.url)).json()) !== gaps)
      throw new Error(`${url} has another margin or spacing`);
  }
}

/** @type {(renew: Renew) => Promise<void>} */
async function swapInPhaser(renew) {
  await checkGaps(renew);
  for (const game of [...phaserGames].filter((each) => each.textures?.game)) {
    /** @type {Engine[]} */
    const textures = Object.values(game.textures.list).filter((texture) => !texture.customData.aigretteAtlas);
    /** @type {() => Engine[]} */
    const objects = () =>
      withChildren(game.scene.scenes.flatMap((/** @type {Engine} */ scene) => scene.sys.displayList?.list ?? []));
    const steps = await Promise.all(textures.map((texture) => prepareTexture(texture, renew)));
    const swapped = new Set(textures.filter((_, index) => steps[index]));
    // A TileSprite has two frames, and the versions of Phaser differ on which is its source.
    const framesOf = objects().flatMap((object) => [object.frame, object.displayFrame].map((frame) => [object, frame]));
    const users = framesOf.filter(([, frame]) =>
      swapped.has(frame?.texture?.customData.aigretteAtlas ?? frame?.texture),
    );
    const sizes = users.map(([, frame]) => `${frame.realWidth},${frame.realHeight}`);
    const cornersOf = (/** @type {Engine} */ { u0, v0, u1, v1 }) => [u0, v0, u1, v1].join();
    const corners = users.map(([, frame]) => cornersOf(frame));
    steps.forEach((step) => step?.());
    // A tileset of another size has another number of tiles.
    for (const layer of objects().filter(({ tileset }) => [tileset ?? []].flat().some(({ image }) => swapped.has(image)))) {
      if (layer.generateLayerDataTexture) layer.generateLayerDataTexture();
      else layer.setTilesets?.(layer.tileset);
    }
    // They keep sizes, crops and patterns that they took from their frames.
    users.forEach(([object, frame], index) => {
      if (["Mesh", "Plane"].includes(object.type) && corners[index] !== cornersOf(frame))
        throw new Error(`a ${object.type} has the old place of the frame "${frame.name}"`);
      const resized = sizes[index] !== `${frame.realWidth},${frame.realHeight}`;
      object.setFrame?.(frame.name, resized, resized);
      object.updateUVs?.();
      object.updateTileTexture?.();
    });
  }
}
