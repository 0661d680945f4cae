// Decodes PCT atlases. `assets.js` and `egret-pct.js` need it.
(() => {
  "use strict";

  const EXTENSIONS = ["", ".png", ".webp", ".jpg", ".jpeg", ".gif"];

  /** @type {(list: string) => number[]} */
  const numbers = (list) => list.split(",").map(Number);

  /**
   * Splits a final `~1` to `~5` off, and gives the extension that it stands for.
   * @type {(text: string) => [string, string]}
   */
  const splitExtension = (text) =>
    /~[1-5]$/.test(text) ? [text.slice(0, -2), EXTENSIONS[Number(text.slice(-1))]] : [text, ""];

  /** @type {(spelt: string, folders: string[], lineExtension?: string) => string} */
  function fullName(spelt, folders, lineExtension = "") {
    const index = /^(\d+)\//.exec(spelt);
    const folder = index ? folders[Number(index[1])] : "";
    const [stem, extension] = splitExtension(index ? spelt.slice(index[0].length) : spelt);
    return (folder ? `${folder}/` : "") + stem + (extension || lineExtension);
  }

  /** @type {(line: string, folders: string[]) => string[]} */
  function listedNames(line, folders) {
    const [list, extension] = splitExtension(line);
    const spelt = list.split(",").flatMap((item) => {
      const [prefix, range] = item.split("#");
      if (range === undefined) return [item];
      const [first, last] = range.split("-");
      const width = first.startsWith("0") ? first.length : 0;
      const length = Number(last) - Number(first) + 1;
      return Array.from({ length }, (_, step) => prefix + String(Number(first) + step).padStart(width, "0"));
    });
    return spelt.map((name) => fullName(name, folders, extension));
  }

  /** @type {(rect: number[], trim: string | undefined) => Aigrette.Region} */
  function region([x, y, width, height], trim) {
    const [sourceWidth, sourceHeight, offsetX, offsetY] = trim ? numbers(trim) : [width, height, 0, 0];
    return { x, y, width, height, offsetX, offsetY, sourceWidth, sourceHeight };
  }

  /** @type {typeof Aigrette.decodePct} */
  function decodePct(text) {
    const lines = text.split(/\r?\n/).filter((line) => line !== "");
    if (!/^PCT:1(\.|$)/.test(lines[0] ?? "")) throw new Error("Aigrette: this is no PCT atlas of version 1");
    /** @type {Aigrette.Page[]} */
    const pages = [];
    /** @type {number[]} */
    const paddings = [];
    /** @type {string[]} */
    const folders = [];
    let page = 0;
    for (let index = 1; index < lines.length; index++) {
      const line = lines[index];
      const rest = line.slice(2);
      if (line.startsWith("P:")) {
        const fields = rest.split(",");
        pages.push({ file: fields[0], frames: new Map() });
        paddings.push(Number(fields[4]));
      } else if (line.startsWith("F:")) {
        folders.push(rest);
      } else if (line.startsWith("#")) {
        page = Number(line.slice(1));
      } else if (line.startsWith("B:")) {
        const [grid, trim] = rest.split("|");
        const [left, top, columns, width, height] = numbers(grid);
        const padding = paddings[page];
        listedNames(lines[++index], folders).forEach((name, cell) => {
          const x = left + padding + (cell % columns) * (width + 2 * padding);
          const y = top + padding + Math.floor(cell / columns) * (height + 2 * padding);
          pages[page].frames.set(name, region([x, y, width, height], trim));
        });
      } else if (line.startsWith("A:")) {
        const equals = rest.indexOf("=");
        const original = fullName(rest.slice(0, equals), folders);
        for (const { frames } of pages) {
          const shared = frames.get(original);
          if (shared) listedNames(rest.slice(equals + 1), folders).forEach((name) => frames.set(name, shared));
        }
      } else {
        // A line with fewer fields belongs to a later minor version.
        const [name, flags, rect, trim] = line.split("|");
        if (rect) pages[page].frames.set(fullName(name, folders), region(numbers(rect), Number(flags) & 2 ? trim : ""));
      }
    }
    return pages;
  }

  Object.assign(globalThis, { Aigrette: Object.assign(globalThis.Aigrette ?? {}, { decodePct }) });
})();
