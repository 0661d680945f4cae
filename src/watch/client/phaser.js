// Swaps textures in a running Phaser game. Sprites hold on to their Texture and Frame objects, so those stay, and
// get new insides. Whatever it cannot swap safely is an exception, and the page reloads.
/* exported phaserGames, swapInPhaser */

/**
 * Phaser is whichever version the page loads, so its objects have no types here.
 * @typedef {any} Engine
 * @typedef {(url: string) => { url: string, made: boolean } | undefined} Renew Where a file is now, if it changed.
 */

/** @type {Engine} */
let engine;
/** @type {Set<Engine>} */
const phaserGames = new Set();
/** @type {WeakMap<object, { url: string, type: string, atlas?: { type: string, url?: string } }>} */
const loadedImages = new WeakMap();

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
    /** @type {Engine[]} */
    const files = file.multiFile?.files ?? [file];
    const descriptor = files.find(({ type }) => type === "pct" || type === "json");
    const atlas = descriptor && { type: file.multiFile?.type, url: urlOf(descriptor) };
    for (const each of files.filter(({ data, type }) => data instanceof HTMLImageElement && type !== "svg")) {
      loadedImages.set(each.data, { url: urlOf(each), type: each.type, atlas });
    }
    return complete.call(this, file);
  };
}

if (!("Phaser" in window)) {
  /** @type {Engine} */
  let phaser;
  Object.defineProperty(window, "Phaser", {
    configurable: true,
    get: () => phaser,
    set(value) {
      overhear((phaser = value));
    },
  });
}

/** @type {(url: string) => Promise<HTMLImageElement>} */
async function decodedImage(url) {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  return image;
}

/**
 * Has Phaser's own parser read the descriptor again, and moves the results into the frames that sprites hold.
 * @type {(texture: Engine, type: string, text: string) => void}
 */
function reframe(texture, type, text) {
  const { PCT, PCTDecode, JSONArray, JSONHash } = engine.Textures.Parsers;
  const { frames, frameTotal, firstFrame } = texture;
  texture.frames = {};
  if (type === "pctatlas") PCT(texture, PCTDecode(text));
  else if (type === "atlasjson") JSONHash(texture, 0, JSON.parse(text));
  else if (type === "multiatlas")
    JSON.parse(text).textures.forEach((/** @type {object} */ page, /** @type {number} */ at) =>
      JSONArray(texture, at, page),
    );
  const fresh = texture.frames;
  Object.assign(texture, { frames, frameTotal, firstFrame });
  if (Object.keys(fresh).sort().join() !== Object.keys(frames).sort().join())
    throw new Error(`"${texture.key}" has other frames than its file, perhaps some that the game added`);
  for (const [name, frame] of Object.entries(frames)) {
    const { customPivot, pivotX, pivotY, autoRound, customData } = frame;
    const { vertices, verticesUV, triangles, sourceSize } = fresh[name].customData;
    Object.assign(customData, { vertices, verticesUV, triangles, sourceSize });
    Object.assign(frame, fresh[name], { customPivot, pivotX, pivotY, autoRound, customData });
  }
}

/**
 * WebGL 1 draws a texture black if it repeats or has mipmaps, unless its sides are powers of two.
 * @type {(source: Engine, image: HTMLImageElement) => void}
 */
function upload(source, image) {
  const { glTexture, renderer } = source;
  if (glTexture && !engine.Math.Pow2.IsSize(image.naturalWidth, image.naturalHeight)) {
    glTexture.wrapS = glTexture.wrapT = renderer.gl.CLAMP_TO_EDGE;
    glTexture.minFilter = glTexture.magFilter;
  }
  source.updateSource(image);
}

/**
 * Loads what is new for one texture, and gives the step that puts it in place.
 * @type {(texture: Engine, renew: Renew, tiled: Set<Engine>) => Promise<(() => void) | undefined>}
 */
async function prepareTexture(texture, renew, tiled) {
  /** @type {Engine[]} */
  const sources = [...texture.source, ...texture.dataSource];
  const records = sources.map((source) => loadedImages.get(source.image));
  const renewals = records.map((record) => record && renew(record.url));
  const atlas = records[0]?.atlas;
  const descriptor = atlas?.url ? renew(atlas.url) : undefined;
  if (!descriptor && !renewals.some(Boolean)) return undefined;
  if (!atlas?.url && renewals.some((renewal) => renewal?.made))
    throw new Error(`the frames of "${texture.key}" may have moved`);

  const images = await Promise.all(renewals.map((renewal) => renewal && decodedImage(renewal.url)));
  const text = descriptor && (await (await fetch(descriptor.url)).text());
  return () => {
    images.forEach((image, index) => {
      const [source, record] = [sources[index], records[index]];
      if (!image || !record) return;
      const resized =
        image.naturalWidth !== source.image.naturalWidth || image.naturalHeight !== source.image.naturalHeight;
      if (resized && ((text === undefined && texture.frameTotal > 1) || tiled.has(texture)))
        throw new Error(`the frames or tiles of "${texture.key}" were cut for another size`);
      loadedImages.set(image, record);
      upload(source, image);
      if (resized && index === 0) texture.frames.__BASE.setSize(source.width, source.height);
    });
    if (atlas && text !== undefined) reframe(texture, atlas.type, text);
    // The runtime puts its scale and its settings back.
    texture.customData.aigrette?.settle();
  };
}

/** @type {(objects: Engine[]) => Engine[]} */
const withChildren = (objects) =>
  objects.flatMap((each) => [each, ...(Array.isArray(each.list) ? withChildren(each.list) : [])]);

/** @type {(renew: Renew) => Promise<void>} */
async function swapInPhaser(renew) {
  for (const game of [...phaserGames].filter((each) => each.textures?.game)) {
    /** @type {Engine[]} */
    const textures = Object.values(game.textures.list).filter((texture) => !texture.customData.aigretteAtlas);
    /** @type {() => Engine[]} */
    const objects = () =>
      withChildren(game.scene.scenes.flatMap((/** @type {Engine} */ scene) => scene.sys.displayList?.list ?? []));
    const tiled = new Set(
      objects()
        .flatMap((layer) => layer.tileset ?? [])
        .map((tileset) => tileset.image),
    );
    const steps = await Promise.all(textures.map((texture) => prepareTexture(texture, renew, tiled)));
    const swapped = new Set(textures.filter((_, index) => steps[index]));
    // A TileSprite has two frames, and the versions of Phaser differ on which is its source.
    const framesOf = objects().flatMap((object) => [object.frame, object.displayFrame].map((frame) => [object, frame]));
    const users = framesOf.filter(([, frame]) =>
      swapped.has(frame?.texture?.customData.aigretteAtlas ?? frame?.texture),
    );
    const sizes = users.map(([, frame]) => `${frame.realWidth},${frame.realHeight}`);
    steps.forEach((step) => step?.());
    // They keep sizes, crops and patterns that they took from their frames.
    users.forEach(([object, frame], index) => {
      const resized = sizes[index] !== `${frame.realWidth},${frame.realHeight}`;
      object.setFrame?.(frame.name, resized, resized);
      object.updateUVs?.();
      object.updateTileTexture?.();
    });
  }
}
