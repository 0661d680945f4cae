/* exported mapUrls */
/* global WeakMap */
// This is ES5, so that it runs wherever the game does. Lines that start with a comment are not published.
/**
 * Sends each request for a file of the table to the best copy that the browser supports.
 * @param {Record<string, string>} probes A small picture in each new format, as base64.
 * @param {boolean} decodesItself Whether the game may decode fetched bytes with its own code, and so needs their format.
 * @param {Record<string, string[]>} table For each path, the endings of its copies. The first has its format, the last is smallest.
 */
function mapUrls(probes, decodesItself, table) {
  "use strict";
  var script = /** @type {HTMLScriptElement | null} */ (document.currentScript);
  if (!script || typeof WeakMap === "undefined") return;
  var base = new URL(".", script.src).href;

  /** @type {Record<string, string[]>} */
  var copies = Object.create(null);
  Object.keys(table).forEach(function (path) {
    var all = table[path].map(function (ending) {
      return path.slice(0, path.lastIndexOf(".") + 1) + ending;
    });
    all.concat(path).forEach(function (name) {
      copies[name] = all;
    });
  });

  // A format is missing here until its probe has ended.
  /** @type {Record<string, boolean>} */
  var supported = { png: true, jpg: true };
  var audio = document.createElement("audio");
  supported.opus = audio.canPlayType('audio/ogg; codecs="opus"') !== "";
  supported.flac = audio.canPlayType("audio/flac") !== "";
  var probed = Promise.all(Object.keys(probes).map(function (format) {
    return new Promise(function (resolve) {
      var image = new Image();
      image.onload = image.onerror = function () {
        resolve(supported[format] = image.width > 0);
      };
      image.src = "data:image/" + format + ";base64," + probes[format];
    });
  }));

  /** @param {string} format */
  function isSafe(format) {
    return !decodesItself && supported[format];
  }
  /** @param {string} format */
  function isWorthTrying(format) {
    return supported[format] !== false;
  }

  /**
   * The URLs to try, the best last. There are none for a file that the table lacks.
   * @param {unknown} address
   * @param {(format: string) => boolean} accepts
   * @returns {string[]}
   */
  function choices(address, accepts) {
    try {
      var url = new URL(String(address), document.baseURI);
      var whole = url.href.split(/[?#]/)[0];
      var all = whole.lastIndexOf(base, 0) === 0 && copies[decodeURIComponent(whole.slice(base.length))];
    } catch (error) {
      if (error instanceof TypeError || error instanceof URIError) return [];
      throw error;
    }
    return (all || []).filter(function (path, index) {
      return index === 0 || accepts(path.slice(path.lastIndexOf(".") + 1));
    }).map(function (path) {
      return base + path.split("/").map(encodeURIComponent).join("/") + url.search + url.hash;
    });
  }

  var open = XMLHttpRequest.prototype.open;
  XMLHttpRequest.prototype.open = /** @this {XMLHttpRequest} */ function () {
    /** @type {unknown[]} */
    var given = [].slice.call(arguments);
    var best = /^get$/i.test(String(given[0])) && choices(given[1], isSafe).pop();
    return open.apply(this, /** @type {any} */ (best ? [given[0], best].concat(given.slice(2)) : given));
  };

  var fetch = window.fetch;
  window.fetch = function (input, options) {
    var request = input instanceof Request ? input : undefined;
    var address = request ? request.url : input;
    var method = (options && options.method) || (request && request.method) || "GET";
    if (!/^get$/i.test(method) || choices(address, isSafe).length === 0) return fetch(input, options);
    return probed.then(function () {
      var best = String(choices(address, isSafe).pop());
      return fetch(request ? new Request(best, request) : best, options);
    });
  };

  // Pixi fetches its images in workers.
  var post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = /** @this {Worker} */ function (/** @type {any} */ message) {
    if (message && message.id === "loadImageBitmap" && Array.isArray(message.data)) {
      message.data[0] = choices(message.data[0], isSafe).pop() || message.data[0];
    }
    return post.apply(this, /** @type {any} */ (arguments));
  };

  /** @type {WeakMap<Element, { asked: string, urls: string[] }>} */
  var mapped = new WeakMap();
  var setAttribute = Element.prototype.setAttribute;

  /**
   * An element cannot wait for the probes. So it tries the smallest format, and takes the next after an error.
   * @param {Event} event
   */
  function fallBack(event) {
    var element = /** @type {Element} */ (event.currentTarget);
    var known = mapped.get(element);
    if (!known || known.urls.length < 2 || element.getAttribute("src") !== known.urls.pop()) return;
    event.stopImmediatePropagation();
    setAttribute.call(element, "src", known.urls[known.urls.length - 1]);
  }

  /**
   * @param {Element} element
   * @param {any} address
   */
  function redirect(element, address) {
    var urls = choices(address, isWorthTrying);
    mapped.delete(element);
    if (urls.length === 0) return address;
    mapped.set(element, { asked: new URL(address, document.baseURI).href, urls: urls });
    if (element.tagName !== "SOURCE") element.addEventListener("error", fallBack, true);
    return urls[urls.length - 1];
  }

  [HTMLImageElement, HTMLMediaElement, HTMLSourceElement].forEach(function (kind) {
    var plain = /** @type {Required<PropertyDescriptor>} */ (Object.getOwnPropertyDescriptor(kind.prototype, "src"));
    // Code that reads `src` gets the URL that it set.
    Object.defineProperty(kind.prototype, "src", {
      get: function () {
        var known = mapped.get(this);
        return known && known.urls.indexOf(this.getAttribute("src")) >= 0 ? known.asked : plain.get.call(this);
      },
      set: function (address) {
        plain.set.call(this, redirect(this, address));
      }
    });
    kind.prototype.setAttribute = function (name, value) {
      setAttribute.call(this, name, name === "src" ? redirect(this, value) : value);
    };
  });

  var PlainAudio = window.Audio;
  window.Audio = /** @type {any} */ (function (/** @type {string | undefined} */ address) {
    var element = new PlainAudio();
    if (address !== undefined) element.src = address;
    return element;
  });
  window.Audio.prototype = PlainAudio.prototype;

  // The parser sets the `src` of the page's own sounds with none of the calls above.
  var parsed = new MutationObserver(function () {
    [].forEach.call(document.querySelectorAll("audio[src], audio > source[src]"), function (/** @type {Element} */ element) {
      if (mapped.has(element) || choices(element.getAttribute("src"), isWorthTrying).length < 2) return;
      element.removeAttribute("type");
      element.setAttribute("src", String(element.getAttribute("src")));
    });
  });
  parsed.observe(document.documentElement, { childList: true, subtree: true });
  document.addEventListener("DOMContentLoaded", function () {
    parsed.disconnect();
  });
}
