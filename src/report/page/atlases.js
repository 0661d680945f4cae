// The pages of the atlases, with an outline around each frame.
/* global html, svg, bytes, number, count, percent, bar */
/* exported atlasCard */

/**
 * @typedef {object} AtlasPage
 * @property {string} path
 * @property {number} width
 * @property {number} height
 * @property {number} size
 * @property {number} gpu
 * @property {number} covered
 * @property {string} image
 * @property {{ name: string, size: [number, number], outline: string }[]} frames
 * @property {WorstSprite | null} worst
 * @typedef {{ name?: string, rect: { x: number, y: number, w: number, h: number }, psnr: number, source: string }} WorstSprite
 */

/**
 * The sprite that lost most on a lossy page, beside its source. The browser draws it from the page, as a player's does.
 * @type {(worst: WorstSprite, page: HTMLImageElement) => HTMLElement}
 */
function comparison({ name, rect: { x, y, w, h }, psnr, source }, page) {
  const sizes = { width: String(w), height: String(h) };
  const [before, after] = [html("img", { src: source, alt: "The source", ...sizes }), html("canvas", sizes)];
  page.addEventListener("load", () => after.getContext("2d")?.drawImage(page, -x, -y));
  const side = (/** @type {HTMLElement} */ picture, /** @type {string} */ title) => html("div", {}, [picture, html("p", {}, [title])]);
  return html("div", { class: "worst" }, [
    html("p", {}, [`Worst sprite: ${name ?? `at ${x}, ${y}`}, ${psnr.toFixed(1)} dB`]),
    side(before, "Source"),
    side(after, "Published"),
  ]);
}

/** How many of the frames that a search finds are named under their page. */
const MOST_NAMED = 12;

/**
 * `search` marks the frames that match, hides a page that has none, and gives their number.
 * @param {AtlasPage} page
 * @returns {{ element: HTMLElement, search: (matches: ((text: string) => boolean) | null) => number }}
 */
function atlasCard({ path, width, height, size, gpu, covered, image, frames, worst }) {
  /** @type {Map<string, string[]>} Identical frames are stored once. */
  const places = new Map();
  for (const frame of frames) {
    if (!places.has(frame.outline)) places.set(frame.outline, []);
    places.get(frame.outline)?.push(`${frame.name} (${frame.size.join("×")})`);
  }
  const outlines = new Map([...places].map(([d, names]) => [d, svg("path", { d }, [svg("title", {}, [names.join("\n")])])]));
  const page = html("img", { src: image, alt: path, width: String(width), height: String(height), decoding: "async" });
  const picture = html("div", { class: "picture", tabindex: "0", role: "button", "aria-label": `Enlarge ${path}` }, [
    page,
    svg("svg", { viewBox: `0 0 ${width} ${height}` }, [...outlines.values()]),
  ]);
  picture.style.setProperty("--ratio", String(width / height));
  picture.style.setProperty("--width", `${width}px`);

  const [area, found] = [width * height, html("p", { class: "found" })];
  const shared = frames.length > places.size ? ` in ${count(places.size, "place")}` : "";
  const element = html("figure", {}, [
    html("div", { class: "stage" }, [picture]),
    html("figcaption", {}, [
      html("b", {}, [path]),
      html("p", {}, [`${width}×${height} · ${count(frames.length, "frame")}${shared} · ${bytes(size)} · ${bytes(gpu)} on the GPU`]),
      html("p", {}, [bar(covered, area), ` ${percent(covered, area)} filled, ${bytes(Math.round((gpu / area) * (area - covered)))} wasted`]),
      found,
      ...(worst ? [comparison(worst, page)] : []),
    ]),
  ]);
  picture.onclick = () => {
    element.classList.toggle("large");
    element.scrollIntoView({ block: "nearest" });
  };
  picture.onkeydown = (event) => void (event.key === "Enter" && picture.click());

  /** @type {ReturnType<typeof atlasCard>["search"]} */
  const search = (matches) => {
    const hits = matches ? frames.filter((frame) => matches(frame.name)) : [];
    const marked = new Set(hits.map((frame) => frame.outline));
    for (const [d, outline] of outlines) outline.classList.toggle("hit", marked.has(d));
    element.classList.toggle("searched", hits.length > 0);
    element.hidden = matches !== null && hits.length === 0 && !matches(path);
    const rest = hits.length > MOST_NAMED ? ` and ${number(hits.length - MOST_NAMED)} more` : "";
    found.textContent = hits.slice(0, MOST_NAMED).map((frame) => frame.name).join(", ") + rest;
    return hits.length;
  };
  return { element, search };
}
