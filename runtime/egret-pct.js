// Teaches Egret's loader the resource type `pct`. Load it after `assetsmanager.js` and `pct.js`.
(() => {
  "use strict";

  /**
   * The little of Egret that this needs. It is declared here so as not to clash with a game's own declarations.
   * @typedef {{ name: string, url: string, type: string, root: string, scale9grids?: Record<string, string> }} Resource
   * @typedef {{ scale9Grid?: object }} Texture
   * @typedef {{ pages: Resource[], getTexture(key: string): Texture | null }} Atlas
   *
   * @typedef {object} Host
   * @property {(resource: Resource, processor?: string) => Promise<unknown>} load
   * @property {(resource: Resource, data: unknown) => void} save
   * @property {(resource: Resource) => Atlas | undefined} get
   * @property {(resource: Resource) => void} unload
   * @property {(resource: Resource) => void} remove
   *
   * @typedef {object} Globals
   * @property {{ processor?: {
   *   map(type: string, processor: object): void,
   *   getRelativePath(url: string, file: string): string,
   * } }} [RES]
   * @property {{
   *   SpriteSheet: new (page: unknown) => { createTexture(name: string, ...rect: number[]): Texture },
   *   Rectangle: new (...rect: number[]) => object,
   *   $TextureScaleFactor?: number,
   * }} egret
   */

  const { RES, egret } = /** @type {Globals} */ (/** @type {unknown} */ (globalThis));
  const processors = RES?.processor;
  if (!processors) throw new Error("Aigrette: egret-pct.js must load after Egret's assetsmanager.js");

  /** @type {(host: Host, pages: Resource[]) => Promise<unknown[]>} */
  async function loadPages(host, pages) {
    const outcomes = await Promise.allSettled(pages.map((page) => host.load(page)));
    outcomes.forEach((outcome, index) => {
      if (outcome.status === "fulfilled") host.save(pages[index], outcome.value);
      // Egret tries again after a failure, and would otherwise be handed the failed request.
      else host.remove(pages[index]);
    });
    return outcomes.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    });
  }

  processors.map("pct", {
    /** @type {(host: Host, resource: Resource) => Promise<Atlas>} */
    async onLoadStart(host, resource) {
      const decoded = Aigrette.decodePct(String(await host.load(resource, "text")));
      const pages = decoded.map(({ file }, index) => {
        const url = processors.getRelativePath(resource.url, file);
        return { name: `${resource.name}:page${index}`, url, type: "image", root: resource.root };
      });
      const images = await loadPages(host, pages);
      const grids = new Map(Object.entries(resource.scale9grids ?? {}));
      /** @type {Map<string, Texture>} */
      const textures = new Map();
      decoded.forEach(({ frames }, index) => {
        const sheet = new egret.SpriteSheet(images[index]);
        frames.forEach(({ x, y, width, height, offsetX, offsetY, sourceWidth, sourceHeight }, key) => {
          const pixels = [x, y, width, height, offsetX, offsetY, sourceWidth, sourceHeight];
          // Egret divides each number by the page's `texture-scale-factor`.
          const texture = sheet.createTexture(key, ...pixels.map((each) => each * (egret.$TextureScaleFactor ?? 1)));
          const grid = grids.get(key);
          if (grid) texture.scale9Grid = new egret.Rectangle(...grid.split(",").map(Number));
          textures.set(key, texture);
        });
      });
      return { pages, getTexture: (key) => textures.get(key) ?? null };
    },

    /** @type {(host: Host, resource: Resource, key: string, subkey: string) => Texture | null} */
    getData: (host, resource, _key, subkey) => host.get(resource)?.getTexture(subkey) ?? null,

    /** @type {(host: Host, resource: Resource) => void} */
    onRemoveStart: (host, resource) => host.get(resource)?.pages.forEach((page) => host.unload(page)),
  });
})();
