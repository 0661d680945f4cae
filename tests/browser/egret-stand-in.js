// Egret is in no package registry. This stand-in has the behaviour of Egret 5.4 that a live swap has to cope with:
// - Classes appear one by one on an empty global `egret`.
// - A bitmap copies the numbers of its texture, and draws from a node that it builds again only when it is marked as dirty.
// - `cacheAsBitmap` keeps a picture until `$cacheDirty` is set.
// - Under WebGL the first draw uploads a picture, and then empties the image. A canvas stands for the WebGL texture here.
/* global egret */

/** @typedef {any} Loose The tests' games use these objects as they would use Egret's. */

globalThis.egret = globalThis.egret || {};
egret.$TextureScaleFactor = 1;
egret.Rectangle = Array;
egret.WebGLUtils = { deleteWebGLTexture: (/** @type {HTMLCanvasElement} */ uploaded) => (uploaded.width = 0) };

egret.BitmapData = class {
  static $addDisplayObject() {}
  static $removeDisplayObject() {}
  /** @param {HTMLImageElement} source */
  constructor(source) {
    Object.assign(this, { source, width: source.width, height: source.height });
  }
};

egret.Texture = class {
  /** @type {Loose} */
  $bitmapData = null;
  /** @param {Loose} data */
  _setBitmapData(data) {
    const size = [data.width, data.height];
    this.$bitmapData = data;
    this.$initData(0, 0, ...size, 0, 0, ...size, ...size);
  }
  /** @param {number[]} numbers */
  $initData(...numbers) {
    [this.area, this.$sourceWidth, this.$sourceHeight] = [numbers.slice(0, 8), ...numbers.slice(8)];
  }
  dispose() {
    Object.assign(this.$bitmapData, { source: null, webGLTexture: null });
  }
};

egret.SpriteSheet = class {
  textures = new Map();
  /** @param {Loose} texture */
  constructor(texture) {
    this.$texture = texture;
  }
  /** @type {(name: string, ...numbers: number[]) => Loose} */
  createTexture(name, x, y, w, h, left = 0, top = 0, width = left + w, height = top + h) {
    const { $bitmapData, $sourceWidth, $sourceHeight } = this.$texture;
    const texture = Object.assign(new egret.Texture(), { $bitmapData });
    texture.$initData(x, y, w, h, left, top, width, height, $sourceWidth, $sourceHeight);
    this.textures.set(name, texture);
    return texture;
  }
  /** @param {string} name */
  getTexture(name) {
    return this.textures.get(name);
  }
};

egret.DisplayObjectContainer = class {
  x = 0;
  /** @type {Loose[]} */
  $children = [];
  /** @param {Loose} child */
  addChild(child) {
    this.$children.push(Object.assign(child, { $parent: this }));
    this.$cacheDirty = true;
  }
  /** @type {(context: Loose, isWebGl: boolean) => void} */
  draw(context, isWebGl) {
    if (!this.cacheAsBitmap) return this.$children.forEach((child) => child.draw(context, isWebGl));
    if (this.$cacheDirty) {
      this.cache = new OffscreenCanvas(400, 200);
      this.$children.forEach((child) => child.draw(this.cache.getContext("2d"), isWebGl));
    }
    this.$cacheDirty = false;
    context.drawImage(this.cache, 0, 0);
  }
};

egret.Bitmap = class {
  x = 0;
  $renderDirty = true;
  /** @param {Loose} texture */
  constructor(texture) {
    this.texture = this.$texture = texture;
    this.$refreshImageData();
  }
  $refreshImageData() {
    const { $bitmapData, area, $sourceWidth, $sourceHeight } = this.texture;
    Object.assign(this, { $bitmapData, copied: [...area, $sourceWidth, $sourceHeight], width: area[6] });
  }
  /** @type {(context: Loose, isWebGl: boolean) => void} */
  draw(context, isWebGl) {
    if (this.$renderDirty) [this.node, this.$renderDirty] = [[this.$bitmapData, ...this.copied], false];
    const [data, x, y, w, h, left, top, , , pageWidth, pageHeight] = this.node;
    if (isWebGl && data.source && !data.webGLTexture) {
      data.webGLTexture = new OffscreenCanvas(data.width, data.height);
      data.webGLTexture.getContext("2d").drawImage(data.source, 0, 0);
      [data.source.src, data.source] = ["", null];
    }
    const picture = isWebGl ? data.webGLTexture : data.source;
    if (!picture) return;
    // WebGL takes a frame's place as a fraction of the size that the bitmap believes the page to have.
    const [across, down] = isWebGl ? [picture.width / pageWidth, picture.height / pageHeight] : [1, 1];
    context.drawImage(picture, x * across, y * down, w * across, h * down, this.x + left, top, w, h);
  }
};

{
  class Loader {
    /** @type {Map<Function, number>} */
    listeners = new Map();
    /** @type {(type: string, listener: Function, self?: object, capture?: boolean, priority?: number) => void} */
    addEventListener(_type, listener, _self, _capture, priority = 0) {
      this.listeners.set(listener, priority);
    }
    complete() {
      for (const [listener] of [...this.listeners].sort((a, b) => b[1] - a[1])) listener({ target: this });
    }
  }
  egret.ImageLoader = class extends Loader {
    /** @param {string} src */
    load(src) {
      const onload = () => Object.assign(this, { data: new egret.BitmapData(image) }).complete();
      const image = Object.assign(new Image(), { onload, src });
    }
  };
  egret.HttpRequest = class extends Loader {
    /** @param {string} url */
    open(url) {
      this.url = url;
    }
    async send() {
      Object.assign(this, { response: await (await fetch(this.url)).text() }).complete();
    }
  };
}

/** @param {{ renderMode: string }} options */
egret.runEgret = ({ renderMode }) => {
  const [player, stage] = [document.querySelector(".egret-player"), new egret.DisplayObjectContainer()];
  const canvas = player.appendChild(Object.assign(document.createElement("canvas"), { width: 960, height: 540 }));
  player["egret-player"] = { stage };
  stage.addChild(new globalThis[player.dataset.entryClass]());
  (function frame() {
    canvas.getContext("2d").reset();
    stage.draw(canvas.getContext("2d"), renderMode === "webgl");
    requestAnimationFrame(frame);
  })();
};

// The loader. Like Egret's own, it reads its ResourceConfig once.
{
  const [loaded, processors] = [new Map(), {}];
  let [resources, controller] = [[], { getVirtualUrl: (/** @type {string} */ url) => url }];
  const urlOf = (/** @type {Loose} */ { root, url }) => controller.getVirtualUrl(root + url);
  const done = (/** @type {Loose} */ loader) => new Promise((resolve) => loader.addEventListener("complete", resolve));
  const getRelativePath = (/** @type {string} */ url, /** @type {string} */ file) => url.replace(/[^/]*$/, file);
  /** @type {Record<string, (resource: Loose, more?: Loose) => Loose>} */
  const host = {
    load: (resource, type = resource.type) => processors[type].onLoadStart(host, resource),
    save: ({ name }, data) => loaded.set(name, data),
    get: ({ name }) => loaded.get(name),
  };
  /** @type {Record<string, (host: Loose, resource: Loose) => Promise<Loose>>} */
  const loaders = {
    async text(_, resource) {
      const request = new egret.HttpRequest();
      request.open(urlOf(resource));
      await Promise.all([done(request), request.send()]);
      return request.response;
    },
    async image(_, resource) {
      const [loader, texture] = [new egret.ImageLoader(), new egret.Texture()];
      await Promise.all([done(loader), loader.load(urlOf(resource))]);
      texture._setBitmapData(loader.data);
      return texture;
    },
    async sheet(_, resource) {
      const { file, frames } = JSON.parse(await host.load(resource, "text"));
      const sheet = new egret.SpriteSheet(await host.load({ ...resource, url: getRelativePath(resource.url, file) }, "image"));
      for (const [name, one] of Object.entries(frames))
        sheet.createTexture(name, one.x, one.y, one.w, one.h, one.offX, one.offY, one.sourceW, one.sourceH);
      return sheet;
    },
  };
  for (const [type, onLoadStart] of Object.entries(loaders)) processors[type] = { onLoadStart };

  globalThis.RES = {
    processor: { map: (/** @type {string} */ type, /** @type {object} */ own) => (processors[type] = own), getRelativePath },
    registerVersionController: (/** @type {Loose} */ own) => (controller = own),
    /** @type {(url: string, root: string) => Promise<void>} */
    async loadConfig(url, root) {
      resources = JSON.parse(await host.load({ root: "", url }, "text")).resources.map((one) => ({ ...one, root }));
    },
    /** @param {string} key */
    async getResAsync(key) {
      const resource = resources.find(({ name, subkeys }) => name === key || subkeys?.split(",").includes(key));
      if (!host.get(resource)) host.save(resource, await host.load(resource));
      return resource.name === key ? host.get(resource) : host.get(resource).getTexture(key);
    },
    /** @param {string} name */
    destroyRes(name) {
      loaded.get(name).dispose();
      loaded.delete(name);
    },
  };
}
