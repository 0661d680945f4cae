/* exported loadFromPackages */
// This is ES5, as Egret's own scripts are. Lines that start with a comment are not published.
/**
 * @typedef {{ root?: string, url: string }} Resource
 * @typedef {(this: object, resource: Resource, processor?: object) => Promise<unknown>} LoadResource
 * @typedef {{ getVirtualUrl?(url: string): string, ResourceLoader?: { prototype: { loadResource: LoadResource } } }} Loader
 * @typedef {{ loadSubpackage(call: { name: string, success(): void, fail(error: unknown): void }): void }} Platform
 */
/**
 * Has Egret's loader download a subpackage before its first file, and get the files of the CDN from there.
 * @param {Loader | undefined} RES
 * @param {Platform} platform
 * @param {{ subpackages: { name: string, root: string }[], remote: string[], cdn: string }} places
 */
function loadFromPackages(RES, platform, places) {
  "use strict";
  if (!RES || !RES.getVirtualUrl || !RES.ResourceLoader || !RES.ResourceLoader.prototype.loadResource) {
    throw new Error("Subpackages and a CDN need Egret's module `assetsmanager`, 5.2 or later.");
  }

  /** @type {(url: string, folder: string) => boolean} */
  function liesIn(url, folder) {
    return url.replace(/^\.\//, "").indexOf(folder + "/") === 0;
  }

  var getVirtualUrl = RES.getVirtualUrl;
  RES.getVirtualUrl = function (url) {
    var isRemote = places.remote.some(function (folder) {
      return liesIn(url, folder);
    });
    return (isRemote ? places.cdn : "") + getVirtualUrl(isRemote ? url.replace(/^\.\//, "") : url);
  };

  /** @type {Record<string, Promise<void> | undefined>} */
  var downloads = Object.create(null);
  /** @param {string} name */
  function download(name) {
    /** @type {Promise<void>} */
    var done = new Promise(function (resolve, reject) {
      platform.loadSubpackage({ name: name, success: resolve, fail: reject });
    });
    return done.catch(function (error) {
      // The next file tries again.
      downloads[name] = undefined;
      throw error;
    });
  }

  var prototype = RES.ResourceLoader.prototype;
  var loadResource = prototype.loadResource;
  prototype.loadResource = function (resource, processor) {
    var load = loadResource.bind(this, resource, processor);
    var holder = places.subpackages.filter(function (subpackage) {
      return liesIn((resource.root || "") + resource.url, subpackage.root);
    })[0];
    if (!holder) return load();
    return (downloads[holder.name] = downloads[holder.name] || download(holder.name)).then(load);
  };
}
