// Has Phaser honour the field `aigrette` of a pack's entries. Without this script such an entry loads as Phaser knows it.
(() => {
  "use strict";

  /**
   * Phaser is whichever version the game has, so its objects have no types here.
   * @typedef {any} Engine
   *
   * @typedef {object} Variant
   * @property {string} url
   * @property {number} scale
   * @property {string} format
   * @property {Record<string, Aigrette.Pivot>} [pivots]
   * @property {Record<string, string>} [scale9grids]
   *
   * @typedef {{ type: string, key: string, aigrette: { variants: Variant[], images?: boolean } }} Entry
   */

  /** One pixel in each of the newer formats, the smallest format first. */
  const PROBES = {
    avif: "AAAAGGZ0eXBhdmlmAAAAAG1pZjFtaWFmAAAA0m1ldGEAAAAAAAAAIWhkbHIAAAAAAAAAAHBpY3QAAAAAAAAAAAAAAAAAAAAADnBpdG0AAAAAAAEAAAAeaWxvYwAAAABEAAABAAEAAAABAAAA8gAAABoAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABhdjAxAAAAAFZpcHJwAAAAOGlwY28AAAAUaXNwZQAAAAAAAAABAAAAAQAAAAxhdjFDgT8AAAAAABBwaXhpAAAAAAMICAgAAAAWaXBtYQAAAAAAAAABAAEDAYIDAAAAIm1kYXQSAAoHP8ACEBDQbTINZMInUTMZBAIIIIGQwA==",
    webp: "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==",
  };
  const NEWER = /** @type {(keyof typeof PROBES)[]} */ (Object.keys(PROBES));

  /** Phaser's name for each GPU format, the preferred one first. Some desktop drivers offer ASTC, but unpack it. */
  const GPU_FORMATS = { bc7: "BPTC", astc: "ASTC" };
  const COMPRESSED = /** @type {(keyof typeof GPU_FORMATS)[]} */ (Object.keys(GPU_FORMATS));

  /** @type {Aigrette.PhaserOptions} */
  let wanted = {};
  const shows = { avif: false, webp: false };

  /** @type {(variants: Variant[], scale: number, renderer: Engine) => Variant} */
  function choose(variants, scale, renderer) {
    const compressed = COMPRESSED.filter((format) => renderer?.supportsCompressedTexture?.(GPU_FORMATS[format]));
    // A page of an AVIF variant may be a WebP.
    const usable = NEWER.filter((format) => (wanted[format] ?? shows[format]) && (wanted.webp ?? true));
    const best = [...compressed, ...usable].find((newer) => variants.some(({ format }) => format === newer)) ?? variants[0].format;
    const fit = variants.filter(({ format }) => format === best);
    fit.sort((a, b) => a.scale - b.scale);
    return fit.find((variant) => variant.scale >= scale) ?? fit[fit.length - 1];
  }

  /**
   * Gives the frames their sizes in the game's units. WebGL goes by parts of a page, so there the page is said to have
   * such a size too. A canvas cuts by pixels, and is told the scale.
   * @type {(texture: Engine, scale: number, isWebGl: boolean) => void}
   */
  function rescale(texture, scale, isWebGl) {
    for (const source of texture.source) {
      // A GPU texture has no image.
      const { width, height } = source.image ?? source.source;
      Object.assign(source, isWebGl ? { width: width / scale, height: height / scale } : { resolution: scale });
      source.aigretteScale = scale;
    }
    const { width, height } = texture.source[0].image ?? texture.source[0].source;
    texture.frames.__BASE.setSize(width, height).data.isScaled = false;
    for (const frame of Object.values(texture.frames)) {
      if (frame.data.isScaled) continue;
      const { cutX, cutY, cutWidth, cutHeight, x, y, realWidth, realHeight, trimmed } = frame;
      const centre = frame.data.scale9Borders;
      /** @type {(...pixels: number[]) => number[]} */
      const units = (...pixels) => pixels.map((each) => each / scale);
      if (isWebGl) frame.setSize(...units(cutWidth, cutHeight, cutX, cutY));
      if (trimmed || !isWebGl) frame.setTrim(...units(realWidth, realHeight, x, y, cutWidth, cutHeight));
      if (frame.scale9) frame.setScale9(...units(centre.x, centre.y, centre.w, centre.h));
      frame.data.isScaled = true;
    }
  }

  /**
   * A frame as Phaser would know it without `rescale`: in the pixels of its page.
   * @type {(frame: Engine) => Engine}
   */
  function inPixels(frame) {
    const { source, trimmed } = frame;
    const [scale, cutScale] = [source.aigretteScale, source.aigretteScale / source.resolution];
    const cut = [frame.cutX, frame.cutY, frame.cutWidth, frame.cutHeight].map((each) => each * cutScale);
    const [cutX, cutY, cutWidth, cutHeight] = cut;
    const [x, y, realWidth, realHeight] = [frame.x, frame.y, frame.realWidth, frame.realHeight].map((each) => each * scale);
    const data = { cut: { x: cutX, y: cutY, r: cutX + cutWidth, b: cutY + cutHeight } };
    const isWhole = cutWidth === realWidth && cutHeight === realHeight;
    return { source, trimmed: trimmed && !isWhole, cutX, cutY, cutWidth, cutHeight, x, y, realWidth, realHeight, data };
  }

  /**
   * These methods of Phaser's texture manager take a frame's numbers for pixels of its page. A game gives them units.
   * @type {(textures: Engine) => void}
   */
  function scaleReaders(textures) {
    const { getBase64, addSpriteSheetFromAtlas } = textures;
    /** @type {(manager: Engine, frame: object) => object} */
    const withFrame = (manager, frame) => Object.create(manager, { getFrame: { value: () => frame } });
    for (const name of ["getPixel", "getPixelAlpha"]) {
      const read = textures[name];
      /** @type {(this: Engine, x: number, y: number, key: string, name?: string) => unknown} */
      textures[name] = function (x, y, key, name) {
        const frame = this.getFrame(key, name);
        const scale = frame?.source.aigretteScale;
        if (!scale) return read.call(this, x, y, key, name);
        return read.call(withFrame(this, inPixels(frame)), Math.floor(x * scale), Math.floor(y * scale));
      };
    }
    /** @type {(this: Engine, key: string, name?: string, ...format: unknown[]) => string} */
    textures.getBase64 = function (key, name, ...format) {
      const frame = this.getFrame(key, name);
      if (!frame?.source.aigretteScale) return getBase64.call(this, key, name, ...format);
      const { cutX, cutY, cutWidth, cutHeight, source } = inPixels(frame);
      const [width, height] = [cutWidth, cutHeight].map((pixels) => Math.round(pixels / source.aigretteScale));
      const image = Object.assign(document.createElement("canvas"), { width, height });
      image.getContext("2d")?.drawImage(source.image, cutX, cutY, cutWidth, cutHeight, 0, 0, width, height);
      const inUnits = { source: { image }, canvasData: { x: 0, y: 0, width, height } };
      return getBase64.call(withFrame(this, inUnits), key, name, ...format);
    };
    /** @type {(this: Engine, key: string, config: Engine) => Engine} */
    textures.addSpriteSheetFromAtlas = function (key, config) {
      const frames = this.list[config.atlas]?.frames;
      const frame = frames?.[config.frame];
      const scale = frame?.source.aigretteScale;
      if (!scale) return addSpriteSheetFromAtlas.call(this, key, config);
      const [sheet, scaled] = [inPixels(frame), { ...config }];
      // Scaling may have rounded a side down, which must not cost the last row or column.
      for (const side of ["cutWidth", "cutHeight", "realWidth", "realHeight"]) sheet[side] += 0.5;
      for (const size of ["frameWidth", "frameHeight", "margin", "spacing"]) if (size in config) scaled[size] *= scale;
      frames[config.frame] = sheet;
      try {
        const texture = addSpriteSheetFromAtlas.call(this, key, scaled);
        if (texture) rescale(texture, scale, frame.source.resolution === 1);
        return texture;
      } finally {
        frames[config.frame] = frame;
      }
    };
  }

  /**
   * Makes a frame a texture of its own, on the page that it shares.
   * @type {(Phaser: Engine, atlas: Engine, name: string, key: string) => void}
   */
  function alias(Phaser, atlas, name, key) {
    const { manager } = atlas;
    const [frame, isNew] = [atlas.frames[name], !manager.exists(key)];
    const texture = isNew ? new Phaser.Textures.Texture(manager, key, []) : manager.get(key);
    // The game has put something else under that key.
    if (!isNew && texture.customData.aigretteAtlas !== atlas) return;
    texture.source = [frame.source];
    const whole = texture.frames.__BASE ?? texture.add("__BASE", 0, 0, 0, 1, 1);
    Object.assign(whole, frame, { texture, name: "__BASE", sourceIndex: 0, data: structuredClone(frame.data) });
    if (!isNew) return;
    texture.customData.aigretteAtlas = atlas;
    texture.destroy = () => {
      texture.source = [];
      Phaser.Textures.Texture.prototype.destroy.call(texture);
    };
    manager.list[key] = texture;
    manager.once(
      Phaser.Textures.Events.REMOVE_KEY + atlas.key,
      () => manager.list[key] === texture && manager.remove(key),
    );
    manager.emit(Phaser.Textures.Events.ADD, key, texture);
    manager.emit(Phaser.Textures.Events.ADD_KEY + key, texture);
  }

  /** @type {(Phaser: Engine, loader: Engine, entry: Entry) => void} */
  function load(Phaser, loader, entry) {
    const { textureManager: textures, prefix, systems } = loader;
    const [key, isWebGl] = [prefix + entry.key, Boolean(systems.game.renderer?.gl)];
    if (textures.exists(key)) return textures.get(key).customData.aigrette?.settle();
    const variant = choose(entry.aigrette.variants, isWebGl ? (wanted.scale ?? 1) : 1, systems.game.renderer);

    textures.once(Phaser.Textures.Events.ADD_KEY + key, (/** @type {Engine} */ texture) => {
      if (texture.customData.aigrette) return;
      const names = entry.aigrette.images ? texture.getFrameNames() : [];
      // It may run again, as it does after a live swap.
      const settle = () => {
        if (variant.scale !== 1) rescale(texture, variant.scale, isWebGl);
        for (const [name, { x, y }] of Object.entries(variant.pivots ?? {})) {
          Object.assign(texture.get(name), { customPivot: true, pivotX: x, pivotY: y });
        }
        for (const [name, grid] of Object.entries(variant.scale9grids ?? {})) {
          texture.get(name).setScale9(...grid.split(",").map((pixels) => Number(pixels) / variant.scale));
        }
        for (const name of names) alias(Phaser, texture, name, prefix + name);
      };
      texture.customData.aigrette = { ...variant, settle };
      settle();
      for (const own of names.map((/** @type {string} */ name) => prefix + name)) {
        loader.emit("filecomplete", own, "image", textures.get(own).getSourceImage());
        loader.emit(`filecomplete-image-${own}`, own, "image", textures.get(own).getSourceImage());
      }
    });
    loader[entry.type]({ ...entry, [["image", "spritesheet"].includes(entry.type) ? "url" : "atlasURL"]: variant.url });
  }

  /**
   * Has one of Phaser's image files read a GPU texture. So an atlas can have both kinds of page, which `load.texture` refuses.
   * @type {(Phaser: Engine, file: Engine) => void}
   */
  function readAsKtx(Phaser, file) {
    file.xhrSettings.responseType = "arraybuffer";
    file.load = Phaser.Loader.File.prototype.load;
    file.onProcess = () => {
      const { renderer } = file.loader.systems.game;
      const data = Phaser.Textures.Parsers.KTXParser(file.xhrLoader.response);
      const family = Object.values(GPU_FORMATS).find((name) => data && renderer?.supportsCompressedTexture(name, data.internalFormat));
      if (!family) return file.onProcessError();
      file.data = { ...data, format: renderer.getCompressedTextureName(family, data.internalFormat) };
      file.onProcessComplete();
    };
  }

  /** @type {(section: Engine) => Engine} */
  function withOurs(section) {
    if (!Array.isArray(section?.files)) return section;
    /** @type {(entry: Engine) => object} */
    const wrapped = (entry) => ({ type: "aigrette", entry: { type: section.defaultType, ...entry } });
    return {
      ...section,
      files: section.files.map((/** @type {Engine} */ each) => (each?.aigrette ? wrapped(each) : each)),
    };
  }

  /** @type {(Phaser: Engine, options?: Aigrette.PhaserOptions) => void} */
  function installPhaser(Phaser, options = {}) {
    wanted = options;
    const loader = Phaser.Loader.LoaderPlugin.prototype;
    if (loader.aigrette) return;
    scaleReaders(Phaser.Textures.TextureManager.prototype);
    // A game decodes images of its own before it loads any, so the answer is there in time.
    for (const format of NEWER) {
      const src = `data:image/${format};base64,${PROBES[format]}`;
      Object.assign(new Image(), { onload: () => (shows[format] = true), src });
    }
    // Phaser's `texture` loader asks the renderer, and only the WebGL renderer has an answer.
    const canvas = Phaser.Renderer.Canvas?.CanvasRenderer.prototype ?? {};
    canvas.supportsCompressedTexture ??= (/** @type {string} */ format) => format.toUpperCase() === "IMG";
    const { addFile, addPack } = loader;
    Object.assign(loader, {
      /** @type {(files: Engine) => void} */
      addFile(files) {
        for (const file of [files].flat()) {
          if (file instanceof Phaser.Loader.FileTypes.ImageFile && /\.ktx(\?|$)/.test(file.url)) readAsKtx(Phaser, file);
        }
        addFile.call(this, files);
      },
      /** @type {(file: { entry: Entry }) => void} */
      aigrette({ entry }) {
        load(Phaser, this, entry);
      },
      /** @type {(pack: object, section?: string) => boolean} */
      addPack(pack, section) {
        const sections = Object.entries(pack).map(([name, each]) => [name, withOurs(each)]);
        return addPack.call(this, Object.fromEntries(sections), section);
      },
    });
  }

  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, { installPhaser }) });
})();
