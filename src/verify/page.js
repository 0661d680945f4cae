/* exported prepareForVerify */
/**
 * Runs before a game's own scripts, and makes each run of it the same: time moves only in steps, random numbers have a seed,
 * and no step is taken while something loads.
 */
function prepareForVerify() {
  "use strict";
  const FRAME_MS = 1000 / 60;
  const EPOCH_MS = Date.UTC(2025, 0, 1, 12);
  /** A load that takes longer, such as a stream, is no longer waited for. */
  const LONGEST_LOAD_MS = 10000;
  const realNow = performance.now.bind(performance);
  const realTimeout = setTimeout.bind(window);
  /** @param {number} ms */
  const sleep = (ms) => new Promise((resolve) => realTimeout(resolve, ms));
  /** @type {any} */
  const scope = window;

  /** @type {Set<string>} */
  const errors = new Set();
  /** @param {unknown[]} parts */
  const noteError = (parts) => {
    const words = parts.map((part) => (part instanceof Object && !(part instanceof Error) ? "[object]" : String(part)));
    errors.add(words.join(" ").replace(/(blob:)?https?:\/\/\S+/g, "URL").slice(0, 300));
  };
  console.error = (...parts) => noteError(parts);
  addEventListener("error", (event) => noteError([event.message]));
  addEventListener("unhandledrejection", (event) => noteError([event.reason]));
  scope.alert = scope.prompt = () => "";
  scope.confirm = () => true;

  let seed = 1;
  Math.random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  scope.crypto.getRandomValues = (/** @type {ArrayBufferView} */ array) => {
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).forEach((_, at, bytes) => (bytes[at] = Math.random() * 256));
    return array;
  };

  let [now, readings, lastId] = [0, 0, 0];
  // A loop that waits for the clock must end.
  performance.now = () => (now += ++readings > 1e5 ? 0.01 : 0);
  const today = () => EPOCH_MS + Math.floor(performance.now());
  Date.now = today;
  scope.Date = new Proxy(Date, {
    construct: (kind, given, own) => Reflect.construct(kind, given.length > 0 ? given : [today()], own),
  });
  /** @type {Map<number, { at: number, every?: number, call: () => void }>} */
  const timers = new Map();
  /** @type {Map<number, FrameRequestCallback>} */
  const frames = new Map();
  /** @param {boolean} repeats */
  const timer = (repeats) => (/** @type {any} */ call, ms = 0, /** @type {unknown[]} */ ...given) => {
    const wait = Math.max(Number(ms) || 0, repeats ? 4 : 0);
    const run = typeof call === "function" ? () => call.apply(window, given) : () => realTimeout(call);
    timers.set(++lastId, { at: now + wait, every: repeats ? wait : undefined, call: run });
    return lastId;
  };
  [scope.setTimeout, scope.setInterval] = [timer(false), timer(true)];
  scope.clearTimeout = scope.clearInterval = (/** @type {number} */ id) => timers.delete(id);
  scope.requestAnimationFrame = scope.webkitRequestAnimationFrame = (/** @type {FrameRequestCallback} */ call) => {
    frames.set(++lastId, call);
    return lastId;
  };
  scope.cancelAnimationFrame = scope.webkitCancelAnimationFrame = (/** @type {number} */ id) => frames.delete(id);

  /** @param {() => void} call */
  const attempt = (call) => {
    try {
      call();
    } catch (error) {
      reportError(error);
    }
  };
  /** @type {WeakSet<Animation>} */
  const stepped = new WeakSet();
  function step() {
    [now, readings] = [now + FRAME_MS, 0];
    for (const [id, due] of [...timers].filter(([, one]) => one.at <= now).sort((a, b) => a[1].at - b[1].at)) {
      if (!timers.has(id)) continue;
      if (due.every) due.at += due.every;
      else timers.delete(id);
      attempt(due.call);
    }
    for (const [id, call] of [...frames]) if (frames.delete(id)) attempt(() => call(now));
    for (const animation of document.getAnimations()) {
      if (animation.playState === "finished" || (animation.playState === "paused" && !stepped.has(animation))) continue;
      const time = stepped.has(animation) ? Number(animation.currentTime) + FRAME_MS : 0;
      stepped.add(animation);
      animation.pause();
      animation.currentTime = time;
      if (time >= Number(animation.effect?.getComputedTiming().endTime)) animation.finish();
    }
  }

  /** @type {Set<{ since: number, isDone: () => boolean }>} */
  const loads = new Set();
  /** @param {() => boolean} isDone */
  const waitFor = (isDone) => loads.add({ since: realNow(), isDone });
  /** @param {Promise<unknown>} promise */
  const waitOn = (promise) => {
    let isDone = false;
    promise.then(() => (isDone = true), () => (isDone = true));
    waitFor(() => isDone);
  };
  /** @param {EventTarget} target @param {string[]} names */
  const waitForEvent = (target, ...names) =>
    waitOn(new Promise((resolve) => names.forEach((name) => target.addEventListener(name, resolve, { once: true }))));
  /** @param {any} owner @param {string} name @param {(target: any, result: any, given: any[]) => void} after */
  function follow(owner, name, after) {
    const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(owner, name));
    const kind = property.set ? "set" : "value";
    const plain = property[kind];
    property[kind] = /** @this {unknown} */ function (/** @type {unknown[]} */ ...given) {
      const result = plain.apply(this, given);
      after(this, result, given);
      return result;
    };
    Object.defineProperty(owner, name, property);
  }
  /** @type {[object, string[]][]} */
  const promising = [
    [window, ["fetch", "createImageBitmap"]],
    [Response.prototype, ["arrayBuffer", "blob", "json", "text"]],
    [BaseAudioContext.prototype, ["decodeAudioData"]],
    [HTMLImageElement.prototype, ["decode"]],
    [FontFace.prototype, ["load"]],
    [WebAssembly, ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]],
  ];
  promising.forEach(([owner, names]) => names.forEach((name) => follow(owner, name, (_, promise) => waitOn(promise))));
  /** @param {HTMLMediaElement} media */
  const waitForMedia = (media) =>
    waitFor(() => media.readyState === 4 || media.preload === "none" || media.networkState % 3 === 0 || !!media.error);
  follow(XMLHttpRequest.prototype, "send", (request) => waitFor(() => request.readyState % 4 === 0));
  follow(HTMLImageElement.prototype, "src", (image) => waitFor(() => image.complete));
  follow(HTMLMediaElement.prototype, "src", waitForMedia);
  follow(HTMLMediaElement.prototype, "load", waitForMedia);
  follow(HTMLScriptElement.prototype, "src", (script) => waitForEvent(script, "load", "error"));
  follow(Worker.prototype, "postMessage", (worker, _, [message]) => message?.uuid === undefined || waitForEvent(worker, "message", "error"));
  scope.Audio = new Proxy(Audio, {
    construct(kind, given, own) {
      const media = Reflect.construct(kind, given, own);
      waitForMedia(media);
      return media;
    },
  });
  // Imports load with none of the calls above. So do the images of CSS, but they start no code and need no more steps.
  let lastArrival = 0;
  new PerformanceObserver((found) => {
    lastArrival = realNow();
    if (found.getEntries().some(({ name }) => /\.m?js($|\?)/.test(name))) waitFor(() => true);
  }).observe({ type: "resource" });

  /** Waits until nothing loads, and tells whether anything did. */
  async function settle() {
    const deadline = realNow() + 3 * LONGEST_LOAD_MS;
    await sleep(0);
    if (document.fonts.status === "loading") waitOn(document.fonts.ready);
    const didLoad = loads.size > 0;
    while (loads.size > 0 && realNow() < deadline) {
      loads.forEach((load) => (load.isDone() || realNow() - load.since > LONGEST_LOAD_MS) && loads.delete(load));
      await sleep(40);
    }
    return didLoad;
  }
  waitFor(() => document.readyState === "complete");
  addEventListener("DOMContentLoaded", () => document.querySelectorAll("audio").forEach(waitForMedia));

  scope.aigretteVerify = {
    /** Takes steps until `count` of them in a row have loaded nothing. @param {number} count */
    async run(count) {
      for (let [quiet, taken] = [0, 0]; quiet < count && taken < count + 300; taken++) {
        quiet = (await settle()) ? 1 : quiet + 1;
        step();
      }
    },
    /** Waits until the picture stands still, and gives the errors so far. */
    async rest() {
      const deadline = realNow() + LONGEST_LOAD_MS;
      do await sleep(200);
      while (((await settle()) || realNow() - lastArrival < 200) && realNow() < deadline);
      await document.fonts.ready;
      return [...errors];
    },
  };
}
