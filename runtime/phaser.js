// Has Phaser honour the field `aigrette` of a pack's entries. Without this script such an entry loads as Phaser knows it.
// It also draws the frames that are meshes.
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

  /** One clear pixel. */
  const WEBP = "data:image/webp;base64,UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==";

  /** @type {Aigrette.PhaserOptions} */
  let wanted = {};
  let showsWebp = false;
  /** @type {Engine} */
  let engine;

  /** @type {(variants: Variant[], scale: number) => Variant} */
  function choose(variants, scale) {
    const webp = variants.filter(({ format }) => format === "webp");
    const others = variants.filter(({ format }) => format !== "webp");
    const fit = others.length === 0 || (webp.length > 0 && (wanted.webp ?? showsWebp)) ? webp : others;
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
      const { width, height } = source.image;
      Object.assign(source, isWebGl ? { width: width / scale, height: height / scale } : { resolution: scale });
    }
    const { width, height } = texture.source[0].image;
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
    const variant = choose(entry.aigrette.variants, isWebGl ? (wanted.scale ?? 1) : 1);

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
    loader[entry.type]({ ...entry, [entry.type === "image" ? "url" : "atlasURL"]: variant.url });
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
    [engine, wanted] = [Phaser, options];
    const loader = Phaser.Loader.LoaderPlugin.prototype;
    if (loader.aigrette) return;
    // A game decodes images of its own before it loads any, so the answer is there in time.
    Object.assign(new Image(), { onload: () => (showsWebp = true), src: WEBP });
    const { addPack } = loader;
    Object.assign(loader, {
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

  /**
   * The vertices of a frame, each as x and y in the game's units and as u and v, and its triangles.
   * @type {(frame: Engine) => [number[][], number[][]]}
   */
  function geometryOf(frame) {
    const { vertices, verticesUV, triangles, sourceSize } = frame.customData;
    const { width, height } = triangles ? frame.source.image : frame.source;
    if (triangles) {
      const unit = frame.realWidth / sourceSize.w;
      /** @type {(point: number[], index: number) => number[]} */
      const vertex = ([x, y], index) => [x * unit, y * unit, verticesUV[index][0] / width, verticesUV[index][1] / height];
      return [vertices.map(vertex), triangles];
    }
    const corners = [0, 1, 2, 3].map((corner) => {
      const [x, y] = [(corner & 1) * frame.cutWidth, (corner >> 1) * frame.cutHeight];
      return [frame.x + x, frame.y + y, (frame.cutX + x) / width, (frame.cutY + y) / height];
    });
    return [corners, [0, 1].map((first) => [first, first + 1, first + 2])];
  }

  /**
   * A Mesh2D knows nothing of frames, origins and flips, so they go into its vertices before it is drawn.
   * @type {(mesh: Engine) => () => void}
   */
  function follower(mesh) {
    /** @type {unknown[]} */
    let before = [];
    return () => {
      const { frame, displayOriginX: left, displayOriginY: top, flipX, flipY } = mesh;
      const now = [frame, frame.data, frame.source.image, left, top, flipX, flipY];
      if (now.every((each, index) => each === before[index])) return;
      before = now;
      const [vertices, triangles] = geometryOf(frame);
      // As a sprite does, it flips around a pivot, and otherwise within its box.
      const [across, down] = frame.customPivot ? [2 * left, 2 * top] : [frame.realWidth, frame.realHeight];
      mesh.vertices = vertices.flatMap(([x, y, u, v]) => [(flipX ? across - x : x) - left, (flipY ? down - y : y) - top, u, v]);
      mesh.indices = triangles.flatMap((triangle) => [...triangle, frame.sourceIndex]);
      mesh.buildOrderedIndices(1, true);
    };
  }

  /** @type {(scene: Engine, x: number, y: number, key: string, frame?: string) => Engine} */
  function phaserMesh(scene, x, y, key, frame) {
    if (!engine) throw new Error("Aigrette: call `installPhaser` before `phaserMesh`");
    if (!engine.GameObjects.Mesh2D || !scene.sys.renderer?.gl)
      throw new Error("Aigrette: meshes need Phaser 4.2 or later, and its WebGL renderer");
    const mesh = new engine.GameObjects.Mesh2D(scene, x, y, key, [], [], true);
    const [follow, anims] = [follower(mesh), new engine.Animations.AnimationState(mesh)];
    const { ADDED_TO_SCENE, REMOVED_FROM_SCENE, DESTROY } = engine.GameObjects.Events;
    Object.assign(mesh, {
      anims,
      play: anims.play.bind(anims),
      stop: anims.stop.bind(anims),
      preUpdate: anims.update.bind(anims),
      setSizeToFrame: () => mesh.setSize(mesh.frame.realWidth, mesh.frame.realHeight),
    });
    /** @type {(renderer: Engine, self: Engine, context: Engine, parent: Engine, step: number, ...rest: Engine[]) => void} */
    const first = (renderer, self, context, parent, step, ...rest) => {
      follow();
      mesh.renderWebGLStep(renderer, self, context, parent, step + 1, ...rest);
    };
    mesh.addRenderStep(first, 0);
    mesh.on(ADDED_TO_SCENE, () => scene.sys.updateList.add(mesh));
    mesh.on(REMOVED_FROM_SCENE, () => scene.sys.updateList.remove(mesh));
    mesh.once(DESTROY, () => anims.destroy());
    mesh.setFrame(frame, false, false).setSizeToFrame();
    mesh.setOrigin(...(mesh.frame.customPivot ? [mesh.frame.pivotX, mesh.frame.pivotY] : [0.5]));
    // By this `setFrame` knows to resize it.
    mesh._sizeComponent = true;
    return scene.add.existing(mesh);
  }

  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, { installPhaser, phaserMesh }) });
})();
