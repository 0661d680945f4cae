// Swaps images in a running Egret game. Display objects hold on to their Texture and BitmapData objects, so those stay, and get
// new insides. Whatever it cannot swap safely is an exception, and the page reloads.
/* global decodedImage, egretTexts, isEgretDescriptor, movedFrames, whenSet */
/* exported egretImages, swapInEgret */

/**
 * A set that can be listed, and that does not keep its members alive. A game makes and drops thousands of bitmaps.
 * @type {() => { add(member: Engine): void, list(): Engine[] }}
 */
function weakList() {
  /** @type {Set<WeakRef<Engine>>} */
  const references = new Set();
  const known = new WeakSet();
  const collected = new FinalizationRegistry((/** @type {WeakRef<Engine>} */ gone) => references.delete(gone));
  return {
    add(member) {
      if (known.has(member)) return;
      const reference = new WeakRef(member);
      known.add(member);
      references.add(reference);
      collected.register(member, reference);
    },
    list: () => [...references].map((reference) => reference.deref()).filter(Boolean),
  };
}

/** @type {Engine} */
let egretEngine;
/** @type {Map<string, { all: ReturnType<typeof weakList>, newest: string }>} The BitmapData objects of each loaded URL. */
const egretImages = new Map();
const [egretTextures, egretBitmaps] = [weakList(), weakList()];
/** @type {WeakMap<Engine, string | null>} The name of each frame of a sheet. It is null for a part of another frame. */
const egretFrames = new WeakMap();

/**
 * Calls `then` after each call of a method, with the object, the result and the arguments.
 * @type {(type: Engine, name: string, then: (self: Engine, result: Engine, ...given: Engine[]) => void) => void}
 */
function afterCall(type, name, then) {
  const own = type.prototype?.[name];
  if (!own) return;
  type.prototype[name] = function (/** @type {unknown[]} */ ...given) {
    const result = own.apply(this, given);
    then(this, result, ...given);
    return result;
  };
}

/**
 * Calls `take` when one of Egret's loaders has a file. `start` is the method that gets the URL, and `redirect` can change the URL.
 * @type {(type: Engine, start: string, take: (url: string, loader: Engine) => void, redirect?: (url: string) => string) => void}
 */
function overhearLoader(type, start, take, redirect) {
  const own = type.prototype?.[start];
  if (!own) return;
  /** @type {WeakMap<Engine, string>} */
  const urls = new WeakMap();
  /** @type {(event: Engine) => void} */
  const onComplete = ({ target }) => take(urls.get(target) ?? "", target);
  type.prototype[start] = function (/** @type {string} */ url, /** @type {unknown[]} */ ...rest) {
    urls.set(this, url);
    // The high priority puts this listener first, because the game's listener may reuse the loader for another file.
    this.addEventListener("complete", onComplete, null, false, 2 ** 30);
    return own.call(this, redirect?.(url) ?? url, ...rest);
  };
}

whenSet(window, "egret", (egret) => {
  if (typeof egret !== "object") return;
  whenSet(egret, "ImageLoader", (type) => {
    egretEngine = egret;
    /** @type {(url: string, loader: Engine) => void} */
    const take = (url, { data }) => {
      if (!data || /^(data|blob):/.test(url)) return;
      if (!egretImages.has(url)) egretImages.set(url, { all: weakList(), newest: url });
      egretImages.get(url)?.all.add(data);
    };
    // If the game frees an image and loads it again, the browser would reuse the old picture for the old URL.
    overhearLoader(type, "load", take, (url) => egretImages.get(url)?.newest ?? url);
  });
  whenSet(egret, "HttpRequest", (type) =>
    overhearLoader(type, "open", (url, { response }) => isEgretDescriptor(response) && egretTexts.set(url, response)),
  );
  whenSet(egret, "Texture", (type) => afterCall(type, "$initData", egretTextures.add));
  whenSet(egret, "Bitmap", (type) => afterCall(type, "$refreshImageData", egretBitmaps.add));
  whenSet(egret, "SpriteSheet", (type) =>
    afterCall(type, "createTexture", (sheet, texture, name) =>
      egretFrames.set(texture, egretFrames.has(sheet.$texture) ? null : name),
    ),
  );
});

/**
 * The name of a field of a texture. Egret 5.1 renamed `_bitmapData` to `$bitmapData`, and the other fields likewise.
 * @type {(texture: Engine, name: string) => string}
 */
const fieldOf = (texture, name) => ("$bitmapData" in texture ? "$" : "_") + name;

/** @type {(data: Engine, image: HTMLImageElement) => void} */
function replacePicture(data, image) {
  // Egret uploads the picture again when it next draws it.
  if (data.webGLTexture) egretEngine.WebGLUtils.deleteWebGLTexture(data.webGLTexture);
  Object.assign(data, { webGLTexture: null, source: image, width: image.naturalWidth, height: image.naturalHeight });
}

/**
 * Has Egret draw this object again, also into the caches of `cacheAsBitmap`, masks and filters.
 * @type {(object: Engine) => void}
 */
function markDirty(object) {
  object.$invalidateContentBounds?.();
  object.$renderDirty = true;
  for (let above = object; above; above = above.$parent) {
    above.$cacheDirty = true;
    for (let masked = above.$maskedObject; masked; masked = masked.$parent) masked.$cacheDirty = true;
  }
}

/**
 * Bitmaps copy the numbers of their textures, also while they are not on the stage. `textures` has the BitmapData that each
 * changed texture had before.
 * @type {(textures: Map<Engine, Engine>) => void}
 */
function redrawEgret(textures) {
  for (const bitmap of egretBitmaps.list().filter(({ texture }) => textures.has(texture))) {
    const [before, now] = [textures.get(bitmap.texture), bitmap.texture[fieldOf(bitmap.texture, "bitmapData")]];
    bitmap.$refreshImageData();
    // When the game frees an atlas page, Egret empties the bitmaps that it has listed for that page.
    if (bitmap.$stage && now !== before) {
      egretEngine.BitmapData.$removeDisplayObject(bitmap, before);
      egretEngine.BitmapData.$addDisplayObject(bitmap, now);
    }
    // An EUI layout measures its image again.
    bitmap.invalidateSize?.();
    markDirty(bitmap);
  }
  /** @type {(object: Engine) => void} Movie clips and bitmap texts are no bitmaps. */
  const visit = (object) => {
    if ([object.$texture, object.$bitmapData, object.font?.$texture].some((own) => textures.has(own))) markDirty(object);
    object.$children?.forEach(visit);
  };
  for (const player of document.querySelectorAll(".egret-player")) visit(Reflect.get(player, "egret-player")?.stage ?? {});
}

/**
 * Gives the step that puts a texture at its new place, on an image that has its new size.
 * @type {(texture: Engine, to: SheetFrame | undefined, data: Engine) => () => void}
 */
function placeTexture(texture, to, data) {
  return () => {
    if (!egretFrames.has(texture)) return texture._setBitmapData(data);
    const fields = { bitmapData: data, sourceWidth: data.width, sourceHeight: data.height };
    for (const [name, value] of Object.entries(fields)) texture[fieldOf(texture, name)] = value;
    if (to) texture.$initData(...to.numbers, data.width, data.height);
    if (to?.grid) texture.scale9Grid = new egretEngine.Rectangle(...to.grid.split(",").map(Number));
  };
}

/** @type {(renew: Renew, originOf: OriginOf) => Promise<void>} */
async function swapInEgret(renew, originOf) {
  if (!egretEngine) return;
  if (!egretEngine.Bitmap?.prototype.$refreshImageData) throw new Error("this version of Egret is too old for a swap");
  const { moves, pages } = await movedFrames(renew, egretEngine.$TextureScaleFactor ?? 1, originOf);
  // A BitmapData that has neither a source nor a WebGL texture was freed.
  const isAlive = (/** @type {Engine} */ data) => data.source || data.webGLTexture;
  const loads = [...egretImages].flatMap(([url, record]) => {
    const renewal = renew(url);
    record.newest = renewal?.url ?? record.newest;
    // WebGL empties an image after the upload, so each BitmapData gets one of its own.
    const load = async (/** @type {Engine} */ data) => {
      return { data, origin: originOf(url), made: renewal?.made, image: renewal && (await decodedImage(renewal.url)) };
    };
    return record.all.list().filter(isAlive).map(load);
  });
  const images = (await Promise.all(loads)).filter(({ data }) => isAlive(data));
  const [byData, byOrigin] = [new Map(images.map((one) => [one.data, one])), new Map(images.map((one) => [one.origin, one]))];
  const places = new Map(moves.map(({ from, to }) => [`${from.page}\n${from.name}`, to]));
  const shifted = moves.filter(({ from, to }) => JSON.stringify(from) !== JSON.stringify(to));
  const rearranged = new Set(shifted.map(({ from }) => from.page));
  const requested = new Set([...egretImages.keys()].map(originOf));
  if ([...rearranged].some((page) => !requested.has(page))) throw new Error("a sheet changed while it was loading");

  /** @type {(() => void)[]} */
  const steps = [];
  const textures = new Map();
  for (const texture of egretTextures.list()) {
    const own = byData.get(texture[fieldOf(texture, "bitmapData")]);
    if (!own || !(own.image || rearranged.has(own.origin))) continue;
    const { data, origin, made, image } = own;
    const name = egretFrames.get(texture);
    const to = typeof name === "string" ? places.get(`${origin}\n${name}`) : undefined;
    const isResized = image && (image.naturalWidth !== data.width || image.naturalHeight !== data.height);
    if (name !== undefined && !to && (rearranged.has(origin) || (!pages.has(origin) && (isResized || made))))
      throw new Error(`the game cut frames from ${origin}, and they may have moved`);
    const page = to && to.page !== origin ? byOrigin.get(to.page)?.data : data;
    if (!page) throw new Error(`the frame "${name}" is now on an atlas page that is not loaded`);
    steps.push(placeTexture(texture, to, page));
    textures.set(texture, data);
  }
  for (const { data, image } of images) if (image) replacePicture(data, image);
  steps.forEach((step) => step());
  redrawEgret(textures);
}
