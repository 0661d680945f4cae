/* exported registerVersions */
/**
 * Has Egret's loader put `?v=` and a hash after the URL of each file that has none in its name.
 * @param {Record<string, string>} versions The hashes, by the paths of their files.
 */
function registerVersions(versions) {
  "use strict";
  const RES = /** @type {{ RES?: { registerVersionController?(controller: object): void } }} */ (window).RES;
  if (!RES || !RES.registerVersionController) return;

  /** @param {string} url */
  function versionOf(url) {
    let path = url.split(/[?#]/)[0].replace(/\\/g, "/");
    try {
      path = decodeURIComponent(path);
    } catch (error) {
      if (!(error instanceof URIError)) throw error;
    }
    /** @type {string[]} */
    const parts = [];
    path.split("/").forEach(function (part) {
      if (part === "..") parts.pop();
      else if (part && part !== ".") parts.push(part);
    });
    // A host or a folder may come before the game's own paths.
    for (; parts.length > 0; parts.shift()) {
      if (Object.prototype.hasOwnProperty.call(versions, parts.join("/"))) return versions[parts.join("/")];
    }
    return "";
  }

  RES.registerVersionController({
    init: () => Promise.resolve(),
    // The older `res` module calls these two instead.
    fetchVersion: (/** @type {{ onSuccess(data: null): void }} */ callback) => callback.onSuccess(null),
    getChangeList: () => [],
    getVirtualUrl: (/** @type {string} */ url) => {
      const version = /^(data|blob):/.test(url) ? "" : versionOf(url);
      if (!version) return url;
      return url.replace(/^[^#]*/, (start) => start + (start.indexOf("?") < 0 ? "?" : "&") + "v=" + version);
    },
  });
}
