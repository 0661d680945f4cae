// Pixi loads our atlases unaided. This spares a game from knowing on which page something lies, and draws meshes.
(() => {
  "use strict";

  /**
   * Pixi is whichever version the game has, so its objects have no types here.
   * @typedef {any} Engine
   */

  /**
   * The geometry of each frame's data, and the whole texture of each sheet's page.
   * @type {WeakMap<object, Engine>}
   */
  const made = new WeakMap();

  /** @type {(key: object, make: () => Engine) => Engine} */
  const once = (key, make) => made.get(key) ?? made.set(key, make()).get(key);

  /** @type {typeof Aigrette.wholeSheet} */
  function wholeSheet(sheet) {
    const pages = [sheet, ...sheet.linkedSheets];
    return {
      textures: Object.assign({}, ...pages.map((page) => page.textures)),
      animations: Object.assign({}, ...pages.map((page) => page.animations)),
    };
  }

  /**
   * A frame that is no mesh as one.
   * @type {(data: Engine) => Aigrette.Mesh}
   */
  function quadOf({ frame: { x, y, w, h }, rotated, spriteSourceSize: kept }) {
    const corners = [0, 1, 2, 3].map((corner) => [(corner & 1) * w, (corner >> 1) * h]);
    return {
      vertices: corners.map(([u, v]) => [(kept?.x ?? 0) + u, (kept?.y ?? 0) + v]),
      verticesUV: corners.map(([u, v]) => (rotated ? [x + h - v, y + u] : [x + u, y + v])),
      triangles: [0, 1].map((first) => [first, first + 1, first + 2]),
    };
  }

  /** @type {(PIXI: Engine, page: Engine, data: Engine) => Engine} */
  function geometryOf(PIXI, { resolution, textureSource: { pixelWidth, pixelHeight } }, data) {
    /** @type {Aigrette.Mesh} */
    const { vertices, verticesUV, triangles } = data.triangles ? data : quadOf(data);
    const [left, top] = data.anchor ? [data.anchor.x * data.sourceSize.w, data.anchor.y * data.sourceSize.h] : [0, 0];
    return new PIXI.MeshGeometry({
      positions: new Float32Array(vertices.flatMap(([x, y]) => [(x - left) / resolution, (y - top) / resolution])),
      uvs: new Float32Array(verticesUV.flatMap(([u, v]) => [u / pixelWidth, v / pixelHeight])),
      indices: new Uint32Array(triangles.flat()),
    });
  }

  /** @type {(PIXI: Engine, sheet: Engine, name: string) => Engine} */
  function pixiMesh(PIXI, sheet, name) {
    /** @type {(frameName: string) => object} */
    const looks = (frameName) => {
      const page = [sheet, ...sheet.linkedSheets].find(({ data }) => Object.hasOwn(data.frames, frameName));
      if (!page) throw new Error(`Aigrette: the atlas has no frame "${frameName}"`);
      const data = page.data.frames[frameName];
      const texture = once(page, () => new PIXI.Texture({ source: page.textureSource }));
      return { geometry: once(data, () => geometryOf(PIXI, page, data)), texture };
    };
    const mesh = new PIXI.Mesh(looks(name));
    /** @type {(frameName: string) => Engine} */
    const setFrame = (frameName) => Object.assign(mesh, looks(frameName), { frameName });
    return Object.assign(mesh, { frameName: name, setFrame });
  }

  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, { wholeSheet, pixiMesh }) });
})();
