// Keeps an open page up to date: asks the server what is new, swaps images where it can, and reloads where it cannot.
/* global Aigrette, egretImages, phaserGames, pixiRenderers, showErrors, swapInEgret, swapInPhaser, swapInPixi */

/**
 * @typedef {object} Renewal A file that has new bytes, and perhaps a new address.
 * @property {string} origin Its name in every version.
 * @property {string} from
 * @property {string} to
 * @property {boolean} image
 * @property {boolean} made Whether a command made it, as it makes a page of an atlas.
 *
 * @typedef {{ status: number, version: number, errors: BuildError[], changes: Renewal[] | null }} News
 */

const ownScript = /** @type {HTMLScriptElement} */ (document.currentScript);
const loadedVersion = Number(new URL(ownScript.src).search.slice(1));
/** What stands before the server's addresses, where a bundler's server passes requests on. */
const mount = ownScript.dataset.mount ?? "";
// Games and their tests replace these.
const [ask, later] = [fetch.bind(window), setTimeout.bind(window)];

/**
 * The path of a URL of this server, however it is spelt.
 * @type {(url: string) => string}
 */
function pathOf(url) {
  try {
    const { origin, pathname } = new URL(url, document.baseURI);
    return origin === location.origin ? decodeURIComponent(pathname).replace(/\/+/g, "/") : "";
  } catch {
    return "";
  }
}

/** @type {Map<string, string>} The origin of each path that has changed since the page loaded. */
const origins = new Map();
/** @type {Map<string, boolean>} The paths that the page has fetched, each with whether a style did. */
const fetched = new Map();
new PerformanceObserver((entries) => {
  for (const { name, initiatorType } of /** @type {PerformanceResourceTiming[]} */ (entries.getEntries())) {
    fetched.set(pathOf(name), fetched.get(pathOf(name)) || initiatorType === "css");
  }
}).observe({ type: "resource", buffered: true });

/**
 * Makes the page show every changed image, or throws.
 * @type {(changes: Renewal[], version: number) => Promise<void>}
 */
async function swap(changes, version) {
  for (const { origin, from, to } of changes) origins.set(pathOf(mount + from), origin).set(pathOf(mount + to), origin);
  const byOrigin = new Map(changes.map((change) => [change.origin, change]));
  /** @type {Set<Renewal>} */
  const handled = new Set();
  /** @type {(url: string) => Renewal | undefined} */
  const changeOf = (url) => byOrigin.get(origins.get(pathOf(url)) ?? "");
  // Within one document the browser reuses an image by its URL, whatever the server says.
  /** @type {(change: Renewal | undefined) => string | undefined} */
  const urlOf = (change) => change && `${location.origin}${mount}${change.to}?v=${version}`;
  /** @type {Renew} Whoever asks this takes care of the file. */
  const renew = (url) => {
    const change = changeOf(url);
    if (change) handled.add(change);
    return change && { url: urlOf(change) ?? url, made: change.made };
  };

  const runtime = "Aigrette" in window && typeof Aigrette.refresh === "function";
  const [replaced] = await Promise.all([
    runtime ? Aigrette.refresh((url) => urlOf(changeOf(url))) : [],
    swapInPhaser(renew),
    swapInPixi(renew),
    swapInEgret(renew, (url) => origins.get(pathOf(url)) ?? pathOf(url)),
  ]);
  replaced.forEach(renew);
  for (const image of [...document.images].filter((each) => !each.srcset && each.currentSrc === each.src)) {
    const renewal = renew(image.src);
    if (renewal) image.src = renewal.url;
  }

  // An engine that we know loads in plain sight, so what it has not fetched yet needs nothing.
  const inSight = runtime || phaserGames.size > 0 || egretImages.size > 0 || (pixiRenderers.size > 0 && "PIXI" in window);
  for (const change of changes.filter(({ image }) => image)) {
    const uses = [...fetched].filter(([path]) => origins.get(path) === change.origin);
    const isShown = handled.has(change) ? !uses.some(([, byStyle]) => byStyle) : inSight && uses.length === 0;
    if (!isShown) throw new Error(`the page may use ${change.origin} in a way that cannot be swapped`);
  }
}

async function follow() {
  for (let [version, status] = [loadedVersion, 0]; ;) {
    // A browser has six connections for all its tabs, so hidden ones hold none.
    if (document.hidden)
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    const leaving = new AbortController();
    document.addEventListener("visibilitychange", () => leaving.abort(), { signal: leaving.signal });
    /** @type {News | undefined} */
    const news = await ask(new URL(`news?${loadedVersion},${version},${status}`, ownScript.src), {
      signal: leaving.signal,
    })
      .then((response) => response.json())
      .catch(() => new Promise((resolve) => later(resolve, 1000)));
    leaving.abort();
    if (!news) continue;
    showErrors(news.errors);
    try {
      if (!news.changes) throw new Error("more than images changed, or `watch` was started again");
      if (news.changes.length > 0) await swap(news.changes, news.version);
    } catch (reason) {
      console.info("Aigrette reloads the page:", reason instanceof Error ? reason.message : reason);
      return location.reload();
    }
    ({ version, status } = news);
  }
}

follow();
