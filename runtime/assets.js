// Loads a res manifest and its resources. A name gives the same asset whether it is loose or in an atlas.
(() => {
  "use strict";

  /**
   * @typedef {object} Entry A resource, as the manifest has it.
   * @property {string} name
   * @property {string} type
   * @property {string} url
   * @property {string} [subkeys]
   * @property {string} [scale9grid]
   * @property {Record<string, string>} [scale9grids]
   * @property {Record<string, Aigrette.Pivot>} [pivots]
   * @property {Aigrette.Animation[]} [animations]
   * @property {{ url: string, scale?: number, format?: string }[]} [variants] The smallest is listed last.
   * @property {string} [fallback] The `url` that the manifest has, once a variant has taken its place.
   *
   * @typedef {object} State
   * @property {Promise<void>} [loading]
   * @property {unknown} [value]
   * @property {Map<string, Aigrette.Frame>} [frames]
   * @property {(url: string) => string} [present] After a refresh, the URL under which to ask for a page.
   *
   * @typedef {Entry & State} Resource
   * @typedef {{ resources: Resource[], groups?: { name: string, keys: string }[] }} Manifest
   * @typedef {{ resource: Resource, key?: string }} Address A resource, or with `key` one of its frames.
   * @typedef {Aigrette.Page & { grids?: Record<string, string | undefined> }} Page
   * @typedef {{ x: number, y: number, w: number, h: number }} Box
   * @typedef {Box & { offX?: number, offY?: number, sourceW?: number, sourceH?: number, scale9grid?: string }} SheetFrame
   * @typedef {{ frame: Box, spriteSourceSize: Box, sourceSize: Box, trimmed: boolean, rotated: boolean }} Boxes
   * @typedef {Boxes & Partial<Aigrette.Mesh>} HashFrame
   */

  /** @type {Map<string, Address>} */
  const addresses = new Map();
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  /** @type {{ url: string, base: string, resources: Resource[] }[]} */
  const configs = [];
  /** @type {WeakMap<Aigrette.Frame, HTMLCanvasElement>} */
  const pictures = new WeakMap();

  /** @type {(base: string, url: string) => string} */
  const append = (base, url) => (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(url) ? url : base + url);

  /** @type {(url: string) => string} */
  const folderOf = (url) => url.split(/[?#]/)[0].replace(/[^/]*$/, "");

  /** @type {(url: string) => string} */
  const pathOf = (url) => new URL(url, document.baseURI).pathname;

  /** @type {Record<string, string | undefined>} One pixel in each format. */
  const IMAGE_PROBES = {
    avif: "AAAAGGZ0eXBhdmlmAAAAAG1pZjFtaWFmAAAA0m1ldGEAAAAAAAAAIWhkbHIAAAAAAAAAAHBpY3QAAAAAAAAAAAAAAAAAAAAADnBpdG0AAAAAAAEAAAAeaWxvYwAAAABEAAABAAEAAAABAAAA8gAAABoAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABhdjAxAAAAAFZpcHJwAAAAOGlwY28AAAAUaXNwZQAAAAAAAAABAAAAAQAAAAxhdjFDgT8AAAAAABBwaXhpAAAAAAMICAgAAAAWaXBtYQAAAAAAAAABAAEDAYIDAAAAIm1kYXQSAAoHP8ACEBDQbTINZMInUTMZBAIIIIGQwA==",
    webp: "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==",
  };
  /** @type {Record<string, string | undefined>} */
  const SOUND_TYPES = { opus: 'audio/ogg; codecs="opus"', flac: "audio/flac" };
  /** @type {Map<string, Promise<boolean>>} */
  const answers = new Map();

  /** @type {(format: string) => Promise<boolean>} Whether it is one of the newer formats, and the browser has it. */
  async function supports(format) {
    const [probe, type] = [IMAGE_PROBES[format], SOUND_TYPES[format]];
    if (!probe) return type !== undefined && document.createElement("audio").canPlayType(type) !== "";
    return requestImage(`data:image/${format};base64,${probe}`).then(Boolean, () => false);
  }

  /** @type {(entry: Entry, base: string) => Promise<Entry>} */
  async function withBestVariant(entry, base) {
    const [variants, fallback] = [entry.variants ?? [], append(base, entry.url)];
    for (const { url, format = "" } of variants.filter(({ scale }) => scale === variants[0].scale).reverse()) {
      if (!answers.has(format)) answers.set(format, supports(format));
      if (await answers.get(format)) return { ...entry, url: append(base, url), fallback };
    }
    return { ...entry, url: fallback };
  }

  /** @type {(url: string) => Promise<Response>} */
  async function request(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url} answers ${response.status}`);
    return response;
  }

  /** @type {(url: string) => Promise<HTMLImageElement>} */
  const requestImage = (url) =>
    new Promise((resolve, reject) => {
      const image = new Image();
      image.crossOrigin = "anonymous";
      image.onload = () => resolve(image);
      image.onerror = () => reject(new Error(`${url} is missing, or no image`));
      image.src = url;
    });

  /** @type {(region: Aigrette.Region, page: HTMLImageElement, grid: unknown) => Aigrette.Frame} */
  function frameOf(region, page, grid) {
    if (typeof grid !== "string" || grid === "") return { ...region, page };
    const [x, y, width, height] = grid.split(",").map(Number);
    return { ...region, page, scale9grid: { x, y, width, height } };
  }

  /** @type {(box: Box, offsetX?: number, offsetY?: number, width?: number, height?: number) => Aigrette.Region} */
  function regionOf({ x, y, w, h }, offsetX = 0, offsetY = 0, width = offsetX + w, height = offsetY + h) {
    return { x, y, width: w, height: h, offsetX, offsetY, sourceWidth: width, sourceHeight: height };
  }

  /** @type {(text: string) => Page[]} */
  function decodeSheet(text) {
    /** @type {{ file: string, frames: Record<string, SheetFrame> }} */
    const sheet = JSON.parse(text);
    const entries = Object.entries(sheet.frames);
    const frames = new Map(entries.map(([key, f]) => [key, regionOf(f, f.offX, f.offY, f.sourceW, f.sourceH)]));
    return [{ file: sheet.file, frames, grids: Object.fromEntries(entries.map(([key, f]) => [key, f.scale9grid])) }];
  }

  /** @type {(text: string) => Page[]} */
  function decodeHash(text) {
    /** @type {{ meta: { image: string }, frames: Record<string, HashFrame> }} */
    const hash = JSON.parse(text);
    return [pageOf(hash.meta.image, Object.entries(hash.frames))];
  }

  /** @type {(text: string) => Page[]} */
  function decodeMultiatlas(text) {
    /** @type {{ textures: { image: string, frames: (HashFrame & { filename: string })[] }[] }} */
    const { textures } = JSON.parse(text);
    return textures.map(({ image, frames }) =>
      pageOf(
        image,
        frames.map((frame) => [frame.filename, frame]),
      ),
    );
  }

  /** @type {(file: string, named: [string, HashFrame][]) => Page} */
  function pageOf(file, named) {
    const frames = new Map();
    for (const [key, { frame, spriteSourceSize: kept, sourceSize, trimmed, rotated, ...rest }] of named) {
      const region = trimmed ? regionOf(frame, kept.x, kept.y, sourceSize.w, sourceSize.h) : regionOf(frame);
      const { vertices, verticesUV, triangles } = rest;
      if (vertices && verticesUV && triangles) region.mesh = { vertices, verticesUV, triangles };
      frames.set(key, rotated ? { ...region, rotated } : region);
    }
    return { file, frames };
  }

  /** @type {Map<string, (text: string) => Page[]>} */
  const ATLAS_DECODERS = new Map([
    ["pct", (text) => Aigrette.decodePct(text)],
    ["sheet", decodeSheet],
    ["atlas", decodeHash],
    ["multiatlas", decodeMultiatlas],
  ]);

  /** @type {(resource: Resource, pages: Page[]) => Promise<Map<string, Aigrette.Frame>>} */
  async function loadPages(resource, pages) {
    const urls = pages.map(({ file }) => append(folderOf(resource.url), file));
    const images = await Promise.all(urls.map((url) => requestImage(resource.present?.(url) ?? url)));
    const frames = new Map();
    pages.forEach(({ frames: regions, grids = resource.scale9grids }, index) => {
      regions.forEach((region, key) => frames.set(key, frameOf(region, images[index], grids?.[key])));
    });
    for (const [key, pivot] of Object.entries(resource.pivots ?? {})) Object.assign(frames.get(key) ?? {}, { pivot });
    return frames;
  }

  /** @type {(resource: Resource) => Promise<unknown>} */
  async function fetchValue(resource) {
    const { name, type, url, scale9grid } = resource;
    if (type === "image") {
      const image = await requestImage(url);
      const whole = regionOf({ x: 0, y: 0, w: image.naturalWidth, h: image.naturalHeight });
      const pivot = resource.pivots?.[name];
      return (resource.frames = new Map([[name, Object.assign(frameOf(whole, image, scale9grid), pivot && { pivot })]]));
    }
    const response = await request(url);
    const decode = ATLAS_DECODERS.get(type);
    if (decode) return (resource.frames = await loadPages(resource, decode(await response.text())));
    if (type === "json") return response.json();
    if (type === "text" || type === "xml") return response.text();
    if (type !== "sound") return response.arrayBuffer();
    // Some browsers play a format in an audio element, and cannot decode it here.
    const { fallback } = resource;
    return decodeSound(response).catch((error) => (fallback ? request(fallback).then(decodeSound) : Promise.reject(error)));
  }

  /**
   * An offline context decodes before the player's first gesture, and its buffers play in any context.
   * @type {(response: Response) => Promise<AudioBuffer>}
   */
  const decodeSound = async (response) => new OfflineAudioContext(1, 1, 44100).decodeAudioData(await response.arrayBuffer());

  /** @type {(resource: Resource) => Promise<void>} */
  function load(resource) {
    return (resource.loading ??= fetchValue(resource).then(
      (value) => {
        resource.value = value;
      },
      (cause) => {
        delete resource.loading;
        throw new Error(`Aigrette: cannot load "${resource.name}": ${cause.message}`, { cause });
      },
    ));
  }

  /** @type {(name: string) => Address} */
  function find(name) {
    const address = addresses.get(name);
    if (!address) throw new Error(`Aigrette: no manifest has a resource "${name}"`);
    return address;
  }

  /** @type {(name: string) => Address} */
  function findLoaded(name) {
    const address = find(name);
    if (!("value" in address.resource)) throw new Error(`Aigrette: "${name}" is not loaded; load its group first`);
    return address;
  }

  /** @type {(into: Map<string, Address>, resource: Resource) => void} */
  function register(into, resource) {
    const { name, type, subkeys } = resource;
    into.set(name, { resource, key: type === "image" ? name : undefined });
    for (const key of subkeys ? subkeys.split(",") : []) {
      for (const alias of [key, `${name}.${key}`, `${name}/${key}`]) into.set(alias, { resource, key });
    }
  }

  /** @type {(url: string, base: string) => Promise<Manifest>} */
  async function readConfig(url, base) {
    /** @type {Manifest} */
    const { resources, groups } = await (await request(url)).json();
    return { resources: await Promise.all(resources.map((entry) => withBestVariant(entry, base))), groups };
  }

  /** @type {typeof Aigrette.loadConfig} */
  async function loadConfig(url, root = folderOf(url)) {
    const base = root.replace(/([^/])$/, "$1/");
    const manifest = await readConfig(url, base);
    configs.push({ url, base, resources: manifest.resources });
    manifest.resources.forEach((resource) => register(addresses, resource));
    for (const { name, keys } of manifest.groups ?? []) groups.set(name, keys.split(","));
  }

  /** @type {typeof Aigrette.loadGroup} */
  async function loadGroup(name, onProgress) {
    const keys = groups.get(name);
    if (!keys) throw new Error(`Aigrette: no manifest has a group "${name}"`);
    // Unknown keys are skipped, as in Egret. A build warns of them.
    const resources = new Set(keys.flatMap((key) => (addresses.get(key) ?? addresses.get(key.trim()))?.resource ?? []));
    let loaded = 0;
    await Promise.all([...resources].map((each) => load(each).then(() => onProgress?.(++loaded, resources.size))));
  }

  /** @type {typeof Aigrette.getFrame} */
  function getFrame(name) {
    const { resource, key } = findLoaded(name);
    const frame = key === undefined ? undefined : resource.frames?.get(key);
    if (!frame) throw new Error(`Aigrette: "${name}" is no image`);
    return frame;
  }

  /** @type {typeof Aigrette.getAnimation} */
  function getAnimation(name) {
    for (const holder of configs.flatMap(({ resources }) => resources)) {
      const found = holder.animations?.find((animation) => animation.name === name);
      // An animation of loose images is listed with the first of them.
      const prefix = holder.type === "image" ? "" : `${holder.name}/`;
      if (found) return { ...found, frames: found.frames.map((key) => prefix + key) };
    }
    throw new Error(`Aigrette: no manifest has an animation "${name}"`);
  }

  /**
   * A canvas of its own, so that scaling and rotation sample the same pixels as in the loose image.
   * @type {(frame: Aigrette.Frame) => HTMLCanvasElement}
   */
  function pictureOf(frame) {
    return pictures.get(frame) ?? paint(frame, document.createElement("canvas"));
  }

  /** @type {(frame: Aigrette.Frame, canvas: HTMLCanvasElement) => HTMLCanvasElement} */
  function paint(frame, canvas) {
    const { page, x, y, width, height, offsetX, offsetY, sourceWidth, sourceHeight } = frame;
    Object.assign(canvas, { width: sourceWidth, height: sourceHeight });
    const context = canvas.getContext("2d");
    if (context && frame.mesh) paintMesh(frame.mesh, page, context);
    else if (frame.rotated) {
      context?.setTransform(0, -1, 1, 0, offsetX, offsetY + height);
      context?.drawImage(page, x, y, height, width, 0, 0, height, width);
      context?.resetTransform();
    } else context?.drawImage(page, x, y, width, height, offsetX, offsetY, width, height);
    pictures.set(frame, canvas);
    return canvas;
  }

  /**
   * A canvas smooths the edges of a clip, which would leave seams. So the clip is made of whole pixels, one for all
   * triangles that lie on the page in the same way.
   * @type {(mesh: Aigrette.Mesh, page: HTMLImageElement, context: CanvasRenderingContext2D) => void}
   */
  function paintMesh({ vertices, verticesUV, triangles }, page, context) {
    /** @type {(corners: number[][]) => DOMMatrix} */
    const spanned = ([[x, y], b, c]) => new DOMMatrix([b[0] - x, b[1] - y, c[0] - x, c[1] - y, x, y]);
    /** @type {Map<string, { matrix: number[], clip: Path2D }>} */
    const parts = new Map();
    for (const triangle of triangles) {
      const [corners, uvs] = [vertices, verticesUV].map((points) => triangle.map((index) => points[index]));
      const { a, b, c, d, e, f } = spanned(corners).multiply(spanned(uvs).inverse());
      const matrix = [a, b, c, d, e, f].map((value) => Math.round(value * 1024) / 1024);
      const part = parts.get(matrix.join()) ?? { matrix, clip: new Path2D() };
      parts.set(matrix.join(), part);
      const rows = corners.map(([, y]) => y);
      for (let y = Math.round(Math.min(...rows)) + 0.5; y < Math.max(...rows); y++) {
        const crossings = corners.flatMap(([x0, y0], index) => {
          const [x1, y1] = corners[(index + 1) % 3];
          return y0 < y === y1 < y ? [] : x0 + ((y - y0) * (x1 - x0)) / (y1 - y0);
        });
        const [left, right] = [Math.ceil(Math.min(...crossings) - 0.5), Math.floor(Math.max(...crossings) + 0.5)];
        part.clip.rect(left, y - 0.5, right - left, 1);
      }
    }
    for (const { matrix, clip } of parts.values()) {
      context.save();
      context.clip(clip);
      context.setTransform(new DOMMatrix(matrix));
      context.drawImage(page, 0, 0);
      context.restore();
    }
  }

  /** @type {(name: string) => unknown} */
  function getAsset(name) {
    const { resource, key } = findLoaded(name);
    return key === undefined ? resource.value : pictureOf(getFrame(name));
  }

  /** @type {(name: string) => Promise<unknown>} */
  async function loadAsset(name) {
    await load(find(name).resource);
    return getAsset(name);
  }

  /** @type {typeof Aigrette.refresh} */
  async function refresh(renew) {
    await Promise.allSettled([...addresses.values()].map(({ resource }) => resource.loading));
    /** @type {(old: Resource, entry: Resource) => Resource} */
    const successor = (old, { name, type, url, subkeys, scale9grid, scale9grids, pivots, animations }) => {
      const pages = [...new Set([...(old.frames?.values() ?? [])].map(({ page }) => page.src))];
      if (![old.url, ...pages].some(renew)) return old;
      // A page that stays keeps its URL, under which the browser has its latest picture.
      /** @type {(url: string) => string} */
      const present = (url) => renew(url) ?? pages.find((page) => pathOf(page) === pathOf(url)) ?? url;
      return { name, type, url: present(url), subkeys, scale9grid, scale9grids, pivots, animations, present };
    };
    const lists = await Promise.all(
      configs.map(async ({ url, base, resources }) => {
        const renewed = renew(url);
        const entries = renewed ? (await readConfig(renewed, base)).resources : resources;
        const old = new Map(resources.map((resource) => [`${resource.type} ${resource.name}`, resource]));
        return entries.map((entry) => successor(old.get(`${entry.type} ${entry.name}`) ?? entry, entry));
      }),
    );
    /** @type {Map<string, Address>} */
    const fresh = new Map();
    lists.flat().forEach((resource) => register(fresh, resource));
    const moved = () =>
      [...fresh].flatMap(([name, { resource, key }]) => {
        const old = addresses.get(name)?.resource;
        return old?.loading && old !== resource ? [{ name, old, resource, key }] : [];
      });
    // The game may load more in the meantime.
    while (!moved().every(({ old, resource }) => "value" in old && "value" in resource)) {
      await Promise.all(moved().flatMap(({ old, resource }) => [old.loading, load(resource)]));
    }

    // From here on nothing waits, so the game never sees half of it.
    /** @type {Set<string>} */
    const replaced = new Set();
    /** @type {(frame: Aigrette.Frame | undefined, frames: Resource["frames"], key: string) => void} */
    const update = (frame, frames, key) => {
      if (!frame || !frames?.has(key) || frame === frames.get(key)) return;
      replaced.add(frame.page.src);
      delete frame.rotated;
      delete frame.mesh;
      frames.set(key, Object.assign(frame, frames.get(key)));
      const canvas = pictures.get(frame);
      if (canvas) paint(frame, canvas);
    };
    for (const { name, old, resource, key } of moved()) {
      // A frame that has a name of its own may have come from another sheet.
      if (key !== undefined) update(getFrame(name), resource.frames, key);
      else old.frames?.forEach((frame, key) => update(frame, resource.frames, key));
    }
    fresh.forEach((address, name) => addresses.set(name, address));
    lists.forEach((resources, index) => (configs[index].resources = resources));
    return [...replaced];
  }

  const api = { loadConfig, loadGroup, loadAsset, getAsset, getFrame, getAnimation, refresh };
  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, api) });
})();
