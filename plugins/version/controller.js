/* exported registerVersions */
// This is ES5, as Egret's own scripts are. Lines that start with a comment are not published.
/**
 * Has Egret's loader put `?v=` and a hash after the URL of each file that has none in its name.
 * @param {{ registerVersionController?(controller: object): void } | undefined} RES
 * @param {Record<string, string>} versions The hashes, by the paths of their files.
 */
function registerVersions(RES, versions) {
  "use strict";
  if (!RES || !RES.registerVersionController) return;

  /** @param {string} url */
  function versionOf(url) {
    var path = url.split(/[?#]/)[0].replace(/\\/g, "/");
    try {
      path = decodeURIComponent(path);
    } catch (error) {
      if (!(error instanceof URIError)) throw error;
    }
    /** @type {string[]} */
    var parts = [];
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
    /** @param {string} url */
    getVirtualUrl: function (url) {
      var version = /^(data|blob):/.test(url) ? "" : versionOf(url);
      var start = url.split("#")[0];
      return version ? start + (start.indexOf("?") < 0 ? "?" : "&") + "v=" + version + url.slice(start.length) : url;
    },
    init: function () {
      return Promise.resolve();
    },
    // The older `res` module calls these two instead.
    /** @param {{ onSuccess(data: null): void }} callback */
    fetchVersion: function (callback) {
      callback.onSuccess(null);
    },
    getChangeList: function () {
      return [];
    }
  });
}
