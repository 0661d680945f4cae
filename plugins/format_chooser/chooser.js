/* exported chooseFormats */
// This is ES5, as Egret's own scripts are. Lines that start with a comment are not published.
/**
 * @typedef {{ url: string, variants?: { url: string, format?: string, scale?: number }[] }} ChosenResource
 * @typedef {{ onLoadStart(host: unknown, resource: ChosenResource): Promise<unknown> }} ChosenProcessor
 */
/**
 * Has Egret's loader take the smallest variant of a resource that the browser supports. A mini-game gets the usual `url`.
 * @param {{ processor?: { isSupport?(resource: ChosenResource): ChosenProcessor | undefined } } | undefined} RES
 * @param {{ Capabilities?: { runtimeType?: string } } | undefined} egret
 * @param {Record<string, string>} IMAGES A small picture in each new format, as base64.
 */
function chooseFormats(RES, egret, IMAGES) {
  "use strict";
  var processors = RES && RES.processor;
  var processorOf = processors && processors.isSupport;
  if (!processors || !processorOf) return;

  /** @type {Record<string, string>} */
  var SOUNDS = { opus: 'audio/ogg; codecs="opus"', flac: "audio/flac" };
  /** @type {Record<string, Promise<boolean>>} */
  var answers = {};

  /** @param {string} format */
  function supports(format) {
    if (SOUNDS[format]) return Promise.resolve(document.createElement("audio").canPlayType(SOUNDS[format]) !== "");
    answers[format] = answers[format] || new Promise(function (resolve) {
      var image = new Image();
      image.onload = image.onerror = function () {
        resolve(image.width > 0);
      };
      image.src = "data:image/" + format + ";base64," + IMAGES[format];
    });
    return answers[format];
  }

  /** @param {ChosenResource} resource */
  function choose(resource) {
    var variants = resource.variants || [];
    var newer = variants.filter(function (variant) {
      var format = variant.format || "";
      return variant.scale === variants[0].scale && (IMAGES[format] || SOUNDS[format]);
    });
    var questions = newer.map(function (variant) {
      return supports(variant.format || "");
    });
    // The smallest variant is listed last.
    return Promise.all(questions).then(function (supported) {
      var best = newer[supported.lastIndexOf(true)];
      if (best) resource.url = best.url;
    });
  }

  var plainProcessorOf = processorOf;
  processors.isSupport = function (resource) {
    var processor = plainProcessorOf(resource);
    var platform = egret && egret.Capabilities && egret.Capabilities.runtimeType;
    if (!processor || !resource.variants || (platform && platform !== "web")) return processor;
    var plain = processor;
    /** @type {ChosenProcessor} */
    var choosing = Object.create(plain);
    choosing.onLoadStart = function (host) {
      return choose(resource).then(function () {
        return plain.onLoadStart(host, resource);
      });
    };
    return choosing;
  };
}
