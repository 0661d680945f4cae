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
  }

  /** A picture on a loaded image. A loose image is a frame that covers its whole page. */
  interface Frame extends Region {
    page: HTMLImageElement;
    /** The centre that stretches, in the untrimmed picture. */
    scale9grid?: Rect;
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

  /**
   * From `assets.js`. Loads changed images again, into the canvases and frames that the game already has. The client of
   * `aigrette watch --serve` calls it; a game need not.
   * @param renew Gives the URL under which to ask for a file if it has changed, and otherwise nothing.
   * @returns The URLs of the images that it had loaded, and has replaced.
   */
  function refresh(renew: (url: string) => string | undefined): Promise<string[]>;
}
