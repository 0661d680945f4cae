/** What Aigrette's runtime scripts add to the page. */
declare namespace Aigrette {
  /** A rectangle in pixels. */
  interface Rect {
    x: number;
    y: number;
    width: number;
    height: number;
  }

  /** Where a picture lies on its page, and how it was trimmed. */
  interface Region extends Rect {
    /** Where the rectangle lies in the untrimmed picture. */
    offsetX: number;
    offsetY: number;
    /** The size of the untrimmed picture. */
    sourceWidth: number;
    sourceHeight: number;
    /** Whether it lies a quarter turn clockwise, so that on the page it is `height` wide and `width` high. */
    rotated?: boolean;
    /** In the layouts `polygon` and `dice`. The rectangle then holds parts of other pictures too. */
    mesh?: Mesh;
  }

  /** A picture as triangles. Points are `[x, y]` in pixels. */
  interface Mesh {
    /** Where each vertex lies in the untrimmed picture, and on the page. */
    vertices: number[][];
    verticesUV: number[][];
    /** Three indices for each. */
    triangles: number[][];
  }

  /** A picture on a loaded image. A loose image is a frame that covers its whole page. */
  interface Frame extends Region {
    page: HTMLImageElement;
    /** The centre that stretches, in the untrimmed picture. */
    scale9grid?: Rect;
    pivot?: Pivot;
  }

  /** The point around which a picture turns, in parts of its untrimmed size from the top left. */
  interface Pivot {
    x: number;
    y: number;
  }

  interface Animation {
    name: string;
    /** The names of its pictures, in their order. */
    frames: string[];
    frameRate: number;
    /** How often it plays again, or -1 for ever. */
    repeat: number;
    /** The milliseconds for each of `frames`, if the animation comes from an Aseprite file. */
    durations?: number[];
  }

  /** One image of an atlas, with its frames by name. */
  interface Page {
    /** Its URL, from the descriptor's folder. */
    file: string;
    frames: Map<string, Region>;
  }

  /** From `pct.js`. Decodes a PCT atlas into its pages, and throws if the text is none. */
  function decodePct(text: string): Page[];

  /**
   * From `assets.js`. Loads a res manifest; several share one namespace.
   * @param root What the manifest's URLs are appended to. By default it is the manifest's folder.
   */
  function loadConfig(url: string, root?: string): Promise<void>;

  /** From `assets.js`. Loads every resource of a group, and reports after each. After a failure it can be called again. */
  function loadGroup(name: string, onProgress?: (loaded: number, total: number) => void): Promise<void>;

  /** From `assets.js`. Loads one resource, or the atlas that holds it, and gives what `getAsset` does. */
  function loadAsset<T = HTMLCanvasElement>(name: string): Promise<T>;

  /**
   * From `assets.js`. A loaded resource, which is the same from a `build` and from a `publish`.
   *
   * An image is a canvas of its untrimmed size, made on first use. A `sound` is an `AudioBuffer`, `json` its
   * value, `text` and `xml` a string, an atlas a `Map` of its frames, and any other type an `ArrayBuffer`.
   * It throws when the name is unknown or not loaded yet.
   */
  function getAsset<T = HTMLCanvasElement>(name: string): T;

  /** From `assets.js`. Where a loaded image lies on its page, for renderers that draw from the page itself. */
  function getFrame(name: string): Frame;

  /** From `assets.js`. An animation of numbered frames, or of an Aseprite file. It throws when the name is unknown. */
  function getAnimation(name: string): Animation;

  /**
   * From `assets.js`. Loads changed images again, into the canvases and frames that the game already has. The client of
   * `aigrette watch --serve` calls it; a game need not.
   * @param renew Gives the URL under which to ask for a file if it has changed, and otherwise nothing.
   * @returns The URLs of the images that it had loaded, and has replaced.
   */
  function refresh(renew: (url: string) => string | undefined): Promise<string[]>;

  /**
   * From `pixi.js`. Has Pixi honour the premultiplied alpha of GPU textures that were made with
   * `gpu-engine = "pixi-premultiplied"`. Call it with Pixi's `loadKTX` before the game loads anything.
   */
  function installPixi(pixi: { loadKTX: { load?: (...args: any[]) => Promise<any> } }): void;

  interface PhaserOptions {
    /** The pixels that the game shows for each of its units. The nearest scale at or above it is loaded. By default 1. */
    scale?: number;
    /** Whether to load WebP where there is a choice. By default the browser is asked. */
    webp?: boolean;
    /** Likewise for AVIF. */
    avif?: boolean;
  }

  /**
   * From `phaser.js`. Has Phaser's packs honour what Phaser has no field for: the keys of merged images, pivots and
   * nine-slice borders in PCT, scales, WebP, AVIF, and GPU textures beside ordinary pages. Call it before the game is
   * made, and again to change the options.
   */
  function installPhaser(phaser: { Loader: object; Textures: object }, options?: PhaserOptions): void;

  /** What `phaserMesh` takes from Phaser's `Sprite`. */
  type Playing = `play${"" | "Reverse" | "AfterDelay" | "AfterRepeat"}` | `stop${"" | "AfterDelay" | "AfterRepeat" | "OnFrame"}`;

  /**
   * From `mesh.js`. Adds a `Mesh2D` to the scene that shows a frame as a sprite would, with its origin, flips and
   * animations. It needs WebGL.
   */
  function phaserMesh<Mesh2D, Sprite>(
    phaser: { GameObjects: { Mesh2D: new (...all: never[]) => Mesh2D; Sprite: new (...all: never[]) => Sprite } },
    scene: object,
    x: number,
    y: number,
    key: string,
    frame?: string,
  ): Mesh2D & Pick<Sprite, ("anims" | "chain" | Playing) & keyof Sprite>;

  /** As much of Pixi's `Spritesheet` as `pixi.js` needs. */
  interface PixiSheet<Texture> {
    textures: Record<string, Texture>;
    animations: Record<string, Texture[]>;
    linkedSheets: PixiSheet<Texture>[];
    data: PixiSheetData;
  }

  /** From `pixi.js`. The frames and the animations of all pages of an atlas. Pixi keeps them page by page. */
  function wholeSheet<Texture>(sheet: PixiSheet<Texture>): Pick<PixiSheet<Texture>, "textures" | "animations">;

  /** The part of a sheet's JSON that has the timing of an Aseprite file. */
  interface PixiSheetData {
    frames: Record<string, object>;
    animations?: Record<string, string[]>;
    meta: object;
  }

  /**
   * From `pixi.js`. The options for an `AnimatedSprite` that plays an animation with the durations and the repeat count of its
   * Aseprite file. Other frames last 1/24 of a second. It throws when the name is unknown.
   */
  function timedAnimation<Texture>(
    sheet: PixiSheet<Texture>,
    name: string,
  ): { textures: { texture: Texture; time: number }[]; loop: boolean };

  /** What `pixiMesh` adds to a `Mesh`. */
  interface PixiMesh {
    readonly frameName: string;
    setFrame(name: string): this;
  }

  /**
   * From `mesh.js`. A `Mesh` that shows a frame of any page of an atlas, around its pivot.
   * @param pixi Pixi's module, or these four of its classes.
   */
  function pixiMesh<Mesh>(
    pixi: { Mesh: new (options: never) => Mesh; MeshGeometry: object; Rectangle: object; Texture: object },
    sheet: PixiSheet<unknown>,
    name: string,
  ): Mesh & PixiMesh;
}

/** What the Vite plugin gives. */
declare module "virtual:aigrette" {
  /** The URL of each manifest, by the path that it has without a hash, such as `assets/pack.json`. */
  export const manifests: Record<string, string>;
  /** The URL of the manifest, in a project that has only one. */
  const url: string;
  export default url;
}
