// Draws the frames of the layouts `polygon` and `dice` in Phaser and in Pixi, whose sprites know only rectangles.
(() => {
  "use strict";

  /**
   * The engine is whichever version the game has, so its objects have no types here.
   * @typedef {any} Engine
   *
   * Each vertex is x and y in the picture, and u and v on the page, all in pixels.
   * @typedef {{ vertices: number[][], triangles: number[][] }} Geometry
   */

  /**
   * What has been made of a frame's data, or of a sheet.
   * @type {WeakMap<object, Engine>}
   */
  const made = new WeakMap();

  /** @type {<T>(key: object, make: () => T) => T} */
  const once = (key, make) => made.get(key) ?? made.set(key, make()).get(key);

  /**
   * Where the corner of one quad lies on the edge of another, a turned mesh shows pinholes. So such edges are split.
   * @type {(mesh: Aigrette.Mesh) => Geometry}
   */
  function welded(mesh) {
    const vertices = mesh.vertices.map((point, index) => [...point, ...mesh.verticesUV[index]]);
    /** @type {Map<number, number[]>[]} For each x the values of y that vertices have, and the other way round. */
    const lines = [new Map(), new Map()];
    for (const axis of [0, 1]) {
      for (const point of vertices) {
        if (!lines[axis].get(point[axis])?.push(point[1 - axis])) lines[axis].set(point[axis], [point[1 - axis]]);
      }
    }
    /** @type {(a: number[], b: number[]) => number[] | undefined} */
    const between = (a, b) => {
      const [axis, along] = a[0] === b[0] ? [0, 1] : [1, 0];
      if (a[axis] !== b[axis]) return undefined;
      const at = lines[axis].get(a[axis])?.find((value) => (value - a[along]) * (value - b[along]) < 0);
      return at === undefined ? undefined : a.map((start, index) => start + ((b[index] - start) * (at - a[along])) / (b[along] - a[along]));
    };
    const [open, triangles] = [[...mesh.triangles].reverse(), /** @type {number[][]} */ ([])];
    for (let triangle; (triangle = open.pop()); ) {
      const turns = [triangle, [triangle[1], triangle[2], triangle[0]], [triangle[2], triangle[0], triangle[1]]];
      const middles = turns.map(([a, b]) => between(vertices[a], vertices[b]));
      const edge = middles.findIndex(Boolean);
      if (edge < 0) triangles.push(triangle);
      else {
        const [[a, b, c], middle] = [turns[edge], vertices.push(middles[edge] ?? []) - 1];
        open.push([middle, b, c], [a, middle, c]);
      }
    }
    return { vertices, triangles };
  }

  /**
   * A plain frame: its corner in the picture, its size, and its corner on the page.
   * @type {(at: number[], size: number[], from: number[], isRotated?: boolean) => Geometry}
   */
  function quad([left, top], [w, h], [u, v], isRotated) {
    const corners = [0, 1, 2, 3].map((corner) => [(corner & 1) * w, (corner >> 1) * h]);
    const vertices = corners.map(([x, y]) => [left + x, top + y, ...(isRotated ? [u + h - y, v + x] : [u + x, v + y])]);
    return { vertices, triangles: [0, 1].map((first) => [first, first + 1, first + 2]) };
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
      const { customData: data, source } = frame;
      const { vertices, triangles } = data.triangles
        ? once(data.triangles, () => welded(data))
        : quad([frame.x, frame.y], [frame.cutWidth, frame.cutHeight], [frame.cutX, frame.cutY]);
      // At another scale the frame and its source are in the game's units, and its data is in pixels.
      const [unit, page] = data.triangles ? [frame.realWidth / data.sourceSize.w, source.image] : [1, source];
      // As a sprite does, it flips around a pivot, and otherwise within its box.
      const [across, down] = frame.customPivot ? [2 * left, 2 * top] : [frame.realWidth, frame.realHeight];
      mesh.vertices = vertices.flatMap(([x, y, u, v]) => [
        (flipX ? across - x * unit : x * unit) - left,
        (flipY ? down - y * unit : y * unit) - top,
        u / page.width,
        v / page.height,
      ]);
      mesh.indices = triangles.flatMap((triangle) => [...triangle, frame.sourceIndex]);
      mesh.buildOrderedIndices(1, true);
    };
  }

  /**
   * The alpha that a Mesh2D shows at a point, from its origin.
   * @type {(mesh: Engine, x: number, y: number) => number}
   */
  function alphaAt({ vertices, indices, frame: { source } }, x, y) {
    for (let at = 0; at < indices.length; at += 4) {
      const [a, b, c] = [0, 1, 2].map((corner) => vertices.slice(indices[at + corner] * 4, indices[at + corner] * 4 + 4));
      /** @type {(p: number[], q: number[]) => number} */
      const side = (p, q) => (p[0] - x) * (q[1] - y) - (p[1] - y) * (q[0] - x);
      const whole = side(b, c) + side(c, a) + side(a, b);
      const [i, j, k] = [side(b, c) / whole, side(c, a) / whole, side(a, b) / whole];
      if (!(Math.min(i, j, k) >= 0)) continue;
      const [u, v] = [source.image.width, source.image.height].map((size, axis) => size * (i * a[2 + axis] + j * b[2 + axis] + k * c[2 + axis]));
      const context = once(alphaAt, () => new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }));
      context?.clearRect(0, 0, 1, 1);
      context?.drawImage(source.image, Math.floor(u), Math.floor(v), 1, 1, 0, 0, 1, 1);
      return context?.getImageData(0, 0, 1, 1).data[3] ?? 0;
    }
    return 0;
  }

  /** What a sprite passes on to its `anims`. */
  const PLAYING = "play playReverse playAfterDelay playAfterRepeat chain stop stopAfterDelay stopAfterRepeat stopOnFrame";

  /** @type {(Phaser: Engine, scene: Engine, x: number, y: number, key: string, frame?: string) => Engine} */
  function phaserMesh(Phaser, scene, x, y, key, frame) {
    if (!Phaser.GameObjects.Mesh2D || !scene.sys.renderer?.gl)
      throw new Error("Aigrette: meshes need Phaser 4.2 or later, and its WebGL renderer");
    const mesh = new Phaser.GameObjects.Mesh2D(scene, x, y, key, [], [], true);
    const [follow, anims] = [follower(mesh), new Phaser.Animations.AnimationState(mesh)];
    const { setInteractive } = mesh;
    for (const name of PLAYING.split(" ")) mesh[name] = anims[name].bind(anims);
    Object.assign(mesh, {
      anims,
      preUpdate: anims.update.bind(anims),
      setSizeToFrame: () => mesh.setSize(mesh.frame.realWidth, mesh.frame.realHeight),
      // By this `setFrame` knows to resize it.
      _sizeComponent: true,
      setCrop() {
        throw new Error("Aigrette: a mesh cannot be cropped; give it a mask");
      },
      /** @type {(config?: Engine, ...rest: Engine[]) => Engine} */
      setInteractive(config, ...rest) {
        /** @type {(area: object, x: number, y: number) => boolean} */
        const hitAreaCallback = (_, x, y) => {
          follow();
          return alphaAt(mesh, x - mesh.displayOriginX, y - mesh.displayOriginY) >= (config.alphaTolerance ?? 1);
        };
        const ours = config?.pixelPerfect ? { ...config, pixelPerfect: false, hitArea: {}, hitAreaCallback } : config;
        return setInteractive.call(mesh, ours, ...rest);
      },
    });
    /** @type {(renderer: Engine, self: Engine, context: Engine, parent: Engine, step: number, ...rest: Engine[]) => void} */
    const first = (renderer, self, context, parent, step, ...rest) => {
      follow();
      mesh.renderWebGLStep(renderer, self, context, parent, step + 1, ...rest);
    };
    const { ADDED_TO_SCENE, REMOVED_FROM_SCENE, DESTROY } = Phaser.GameObjects.Events;
    mesh.addRenderStep(first, 0);
    mesh.on(ADDED_TO_SCENE, () => scene.sys.updateList.add(mesh));
    mesh.on(REMOVED_FROM_SCENE, () => scene.sys.updateList.remove(mesh));
    mesh.once(DESTROY, () => anims.destroy());
    return scene.add.existing(mesh.setOrigin(0.5).setFrame(frame));
  }

  /**
   * The geometry of a frame on a page of Pixi's, and the box of its untrimmed picture.
   * @type {(PIXI: Engine, page: Engine, data: Engine) => object}
   */
  function pixiShape(PIXI, { resolution, textureSource: { pixelWidth, pixelHeight } }, data) {
    const { frame, spriteSourceSize: kept = { x: 0, y: 0 }, sourceSize: size = frame, anchor = { x: 0, y: 0 } } = data;
    const plain = () => quad([kept.x, kept.y], [frame.w, frame.h], [frame.x, frame.y], data.rotated);
    const { vertices, triangles } = data.triangles ? welded(data) : plain();
    const [width, height] = [size.w / resolution, size.h / resolution];
    const boundsArea = new PIXI.Rectangle(-anchor.x * width, -anchor.y * height, width, height);
    const geometry = new PIXI.MeshGeometry({
      positions: new Float32Array(vertices.flatMap(([x, y]) => [boundsArea.x + x / resolution, boundsArea.y + y / resolution])),
      uvs: new Float32Array(vertices.flatMap(([, , u, v]) => [u / pixelWidth, v / pixelHeight])),
      indices: new Uint32Array(triangles.flat()),
    });
    return { geometry, boundsArea };
  }

  /** @type {(PIXI: Engine, sheet: Engine, name: string) => Engine} */
  function pixiMesh(PIXI, sheet, name) {
    /** @type {(frameName: string) => object} */
    const looks = (frameName) => {
      const page = [sheet, ...sheet.linkedSheets].find(({ data }) => Object.hasOwn(data.frames, frameName));
      if (!page) throw new Error(`Aigrette: the atlas has no frame "${frameName}"`);
      const data = page.data.frames[frameName];
      const texture = once(page, () => new PIXI.Texture({ source: page.textureSource }));
      return { ...once(data, () => pixiShape(PIXI, page, data)), texture };
    };
    const mesh = new PIXI.Mesh(looks(name));
    /** @type {(frameName: string) => Engine} */
    const setFrame = (frameName) => Object.assign(mesh, looks(frameName), { frameName });
    return Object.assign(setFrame(name), { setFrame });
  }

  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, { phaserMesh, pixiMesh }) });
})();
