// What the report is built from. Text only ever becomes a text node or the value of an attribute.
/* exported html, svg, bytes, signed, number, count, percent, table, bar */

/** @typedef {Node | string} Child */

/** @type {<E extends Element>(element: E, attributes: Record<string, string>, children: Child[]) => E} */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) element.append(child);
  return element;
}

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, attributes?: Record<string, string>, children?: Child[]) => HTMLElementTagNameMap[K]} */
function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Record<string, string>, children?: Child[]) => SVGElement} */
function svg(tag, attributes, children = []) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @type {(amount: number) => string} */
function number(amount) {
  return amount.toLocaleString("en");
}

/** @type {(amount: number, noun: string) => string} */
function count(amount, noun) {
  return `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @type {(amount: number) => string} */
function bytes(amount) {
  if (amount < 1e3) return `${amount} B`;
  return amount < 1e6 ? `${(amount / 1e3).toFixed(1)} kB` : `${(amount / 1e6).toFixed(1)} MB`;
}

/** @type {(part: number, whole: number) => string} */
function percent(part, whole) {
  return `${((100 * part) / (whole || 1)).toFixed(1)}%`;
}

/**
 * A change in a cost.
 * @type {(change: number, show: (amount: number) => string) => HTMLElement}
 */
function signed(change, show) {
  if (change === 0) return html("span", { class: "faint" }, ["0"]);
  return html("span", { class: change > 0 ? "more" : "less" }, [(change > 0 ? "+" : "−") + show(Math.abs(change))]);
}

/** @type {(part: number, whole: number) => HTMLElement} */
function bar(part, whole) {
  const filled = html("i");
  filled.style.width = percent(part, whole);
  return html("span", { class: "bar" }, [filled]);
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Child} cell
 * @property {(row: Row) => number} [amount] What a click on the title sorts by. Such a column stands to the right.
 */

/**
 * A table that starts with its first rows. `show` gives it others.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {number} first
 * @returns {{ element: HTMLElement, show: (rows: Row[]) => void }}
 */
function table(columns, rows, first) {
  const [body, more] = [html("tbody"), html("button", { class: "rest" })];
  /** @type {(column: Column<Row>) => Record<string, string>} */
  const side = (column) => ({ class: column.amount ? "amount" : "" });
  /** @type {(shown: Row[], limit?: number) => void} */
  const show = (shown, limit = first) => {
    rows = shown;
    body.replaceChildren();
    for (const row of rows.slice(0, limit)) {
      body.append(html("tr", {}, columns.map((column) => html("td", side(column), [column.cell(row)]))));
    }
    if (rows.length === 0) body.append(html("tr", {}, [html("td", { class: "faint", colspan: String(columns.length) }, ["None"])]));
    more.hidden = rows.length <= limit;
    more.textContent = `Show all ${number(rows.length)}`;
  };
  const titles = columns.map((column) => {
    const { title, amount } = column;
    if (!amount) return html("th", {}, [title]);
    const button = html("button", { title: "Sort by this" }, [title]);
    button.onclick = () => show([...rows].sort((a, b) => amount(b) - amount(a)));
    return html("th", side(column), [button]);
  });
  more.onclick = () => show(rows, Infinity);
  show(rows);
  const whole = html("table", {}, [html("thead", {}, [html("tr", {}, titles)]), body]);
  return { element: html("div", { class: "table" }, [whole, more]), show };
}
