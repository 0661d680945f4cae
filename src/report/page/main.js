// Builds the report from its data.
/* global html, bytes, signed, number, count, percent, table, bar, atlasCard */

/**
 * @typedef {{ download: number, gpu: number, compressedGpu: number, pages: number, requests: number }} Cost
 * @typedef {{ name: string, cost: Cost, merging: Cost, files: string[] }} GroupCost
 * @typedef {{ name: string, milliseconds: number, hits: number, misses: number }} Stage
 * @typedef {object} Story
 * @property {string} origin
 * @property {number | null} sourceSize
 * @property {string | null} path
 * @property {number | null} size
 * @property {boolean} isUnused
 * @property {string | null} copyOf
 * @property {[string, string][]} events
 * @typedef {{ total: GroupCost, groups: GroupCost[], pages: AtlasPage[], files: Story[] }} ReleaseData
 * @typedef {{ name: string, before: number, after: number }} KindDownload
 * @typedef {{ kinds: KindDownload[], advice: { setting: string, saves: number } | null }} DownloadData
 */

/** @type {{ title: string, ok: boolean, stages: Stage[], diagnostics: BuildError[], release: ReleaseData | null, download: DownloadData | null }} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const contents = html("nav");
const sections = html("main");

/** @type {(id: string, title: string, note: string, children: Child[]) => void} */
function section(id, title, note, children) {
  contents.append(html("a", { href: `#${id}` }, [title]));
  sections.append(html("section", { id }, [html("h2", {}, [title]), html("p", { class: "faint" }, [note]), ...children]));
}

/** @type {<Item>(items: Item[], amount: (item: Item) => number) => number} */
const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

/** @type {<Row>(title: string, amount: (row: Row) => number, show: (count: number) => Child) => Column<Row>} */
const amounts = (title, amount, show) => ({ title, amount, cell: (row) => show(amount(row)) });

/** @type {(release: ReleaseData) => HTMLElement} */
function totals({ total, pages, files }) {
  const [published, sources] = [files.filter((file) => file.path !== null), files.filter((file) => file.sourceSize !== null)];
  const area = sum(pages, (page) => page.width * page.height);
  const compressed = total.cost.compressedGpu === total.cost.gpu ? [] : [`${bytes(total.cost.compressedGpu)} with GPU textures`];
  /** @type {[string, string, Child[]][]} */
  const tiles = [
    ["Files", number(published.length), [`from ${count(sources.length, "source")}`]],
    ["Size", bytes(sum(published, (file) => file.size ?? 0)), [`from ${bytes(sum(sources, (file) => file.sourceSize ?? 0))}`]],
    ["GPU memory", bytes(total.cost.gpu), compressed.length ? compressed : [signed(total.merging.gpu, bytes), " by merging"]],
    ["Atlas pages", number(pages.length), area ? [`${percent(sum(pages, (page) => page.covered), area)} filled`] : []],
  ];
  const tile = (/** @type {(typeof tiles)[0]} */ [name, value, note]) =>
    html("div", {}, [html("span", {}, [name]), html("b", {}, [value]), html("span", {}, note)]);
  return html("div", { class: "tiles" }, tiles.map(tile));
}

/** @type {(download: DownloadData) => void} */
function showDownload({ kinds, advice }) {
  const all = { name: "all", before: sum(kinds, (kind) => kind.before), after: sum(kinds, (kind) => kind.after) };
  /** @type {Column<KindDownload>[]} */
  const columns = [
    { title: "Kind", cell: (kind) => kind.name },
    { title: "", cell: (kind) => bar(kind.after, all.after) },
    amounts("Before", (kind) => kind.before, bytes),
    amounts("After", (kind) => kind.after, bytes),
    amounts("Change", (kind) => kind.after - kind.before, (change) => signed(change, bytes)),
  ];
  const saving = advice ? [html("p", { class: "problem" }, [`To save about ${bytes(advice.saves)} more, use ${advice.setting}.`])] : [];
  const note = "What a player with a recent browser gets of the whole game. Fallbacks do not count.";
  section("download", "Download", note, [table(columns, [...kinds, all], 10).element, ...saving]);
}

/** @type {(problem: BuildError) => HTMLElement} */
function describeProblem({ severity, command, file, line, column, cause, quote, remedy }) {
  const place = [file, line, column].filter((part) => part !== null).join(":");
  return html("div", { class: `problem ${severity}` }, [
    html("b", {}, [command ? `${severity}[${command}] ` : `${severity} `]),
    place ? `${place}: ${cause}` : cause,
    html("pre", {}, [quote.join("\n")]),
    html("div", { class: "faint" }, [remedy ?? ""]),
  ]);
}

/** @type {(release: ReleaseData) => void} */
function showGroups({ groups }) {
  const largest = groups.reduce((most, group) => Math.max(most, group.cost.download), 0);
  /** @type {(key: keyof Cost, title: string, show: (count: number) => string) => Column<GroupCost>[]} */
  const pair = (key, title, show) => [
    amounts(title, (group) => group.cost[key], show),
    amounts("by merging", (group) => group.merging[key], (change) => signed(change, show)),
  ];
  const hasGpuTextures = groups.some(({ cost }) => cost.compressedGpu !== cost.gpu);
  /** @type {Column<GroupCost>[]} */
  const columns = [
    { title: "Group", cell: ({ name, files }) => html("details", {}, [html("summary", {}, [name]), html("pre", {}, [files.join("\n")])]) },
    { title: "", cell: (group) => bar(group.cost.download, largest) },
    ...pair("download", "Download", bytes),
    ...pair("gpu", "GPU memory", bytes),
    ...(hasGpuTextures ? pair("compressedGpu", "with GPU textures", bytes).slice(0, 1) : []),
    ...pair("requests", "Requests", number),
    amounts("Pages", (group) => group.cost.pages, number),
  ];
  const note = "What loading each costs, and how much of that merging added to its loose images. A shared file counts in each of its groups.";
  section("groups", "Groups", note, [table(columns, [...groups].sort((a, b) => b.cost.download - a.cost.download), 30).element]);
}

/** @type {(release: ReleaseData) => void} */
function showWaste({ files }) {
  /** @type {(id: string, title: string, columns: Column<Story>[], rows: Story[], size: (file: Story) => number) => HTMLElement} */
  const list = (id, title, columns, rows, size) => {
    const { element } = table([...columns, amounts("Size", size, bytes)], [...rows].sort((a, b) => size(b) - size(a)), 10);
    return html("div", { id }, [html("h3", {}, [`${title} `, html("span", { class: "faint" }, [`${count(rows.length, "file")}, ${bytes(sum(rows, size))}`])]), element]);
  };
  /** @type {Column<Story>[]} */
  const [path, origin, first] = [
    { title: "File", cell: (file) => file.path ?? "" },
    { title: "Source", cell: (file) => file.origin },
    { title: "Identical to", cell: (file) => file.copyOf ?? "" },
  ];
  section("weight", "Weight", "An unused file is published, and nothing that the game loads was seen to refer to it.", [
    list("largest", "Largest", [path], files.filter((file) => file.path !== null), (file) => file.size ?? 0),
    list("duplicates", "Duplicates", [origin, first], files.filter((file) => file.copyOf !== null), (file) => file.sourceSize ?? 0),
    list("unused", "Unused", [origin], files.filter((file) => file.isUnused), (file) => file.size ?? 0),
  ]);
}

/**
 * Shows the atlases and the files, and gives the box that searches both.
 * @type {(release: ReleaseData) => HTMLElement}
 */
function showSearchable({ pages, files }) {
  const cards = pages.map(atlasCard);
  const note = pages.length ? "Point at a frame for its name, and click a page to enlarge it. Waste is GPU memory that no frame shows, padding included." : "None";
  section("atlases", "Atlases", note, [html("div", { class: "pages" }, cards.map((card) => card.element))]);

  const event = (/** @type {[string, string]} */ [command, text]) => html("li", {}, [html("b", {}, [command]), ` ${text}`]);
  /** @type {Column<Story>[]} */
  const columns = [
    { title: "File", cell: (file) => file.origin },
    { title: "Through the chain", cell: ({ events }) => (events.length ? html("ol", {}, events.map(event)) : html("span", { class: "faint" }, ["unchanged"])) },
    { title: "Before", amount: (file) => file.sourceSize ?? 0, cell: ({ sourceSize }) => (sourceSize === null ? "" : bytes(sourceSize)) },
    { title: "After", amount: (file) => file.size ?? 0, cell: ({ size }) => (size === null ? "" : bytes(size)) },
  ];
  const stories = table(columns, files, 25);
  section("files", "Files", "What each command did to each file, and why.", [stories.element]);

  const box = html("input", { type: "search", placeholder: "Search frames and files", "aria-label": "Search frames and files" });
  const outcome = html("output");
  box.oninput = () => {
    const words = box.value.toLowerCase().split(" ").filter(Boolean);
    const matches = (/** @type {string} */ text) => words.every((word) => text.toLowerCase().includes(word));
    const frames = sum(cards, (card) => card.search(words.length ? matches : null));
    const found = files.filter((file) => matches(`${file.origin} ${file.path ?? ""}`));
    stories.show(found);
    outcome.textContent = words.length ? `${count(frames, "frame")}, ${count(found.length, "file")}` : "";
    if (words.length) document.getElementById("atlases")?.scrollIntoView();
  };
  return html("div", { class: "search" }, [outcome, box]);
}

function showStages() {
  const whole = sum(data.stages, (stage) => stage.milliseconds);
  /** @type {(stage: Stage) => string} */
  const said = ({ name }) => data.diagnostics.filter((one) => one.severity === "info" && one.command === name).map((one) => one.cause).join("\n");
  /** @type {Column<Stage>[]} */
  const columns = [
    { title: "Command", cell: (stage) => stage.name },
    { title: "", cell: (stage) => bar(stage.milliseconds, whole) },
    amounts("Time", (stage) => stage.milliseconds, (time) => `${number(Math.round(time))} ms`),
    amounts("Cache hits", (stage) => stage.hits, number),
    amounts("Misses", (stage) => stage.misses, number),
    // Commands of one name say their lines together.
    { title: "Summary", cell: (stage) => (data.stages.find(({ name }) => name === stage.name) === stage ? said(stage) : "") },
  ];
  section("commands", "Commands", `${number(Math.round(whole))} ms in all, with the reading of references and the writing of the output.`, [table(columns, data.stages, 50).element]);
}

const { release } = data;
const problems = data.diagnostics.filter((one) => one.severity !== "info");
document.title = `${data.title}: release report`;
if (!data.ok) sections.append(html("p", { class: "problem error" }, ["The run failed, and nothing was published. This is how far the chain came."]));
if (release) sections.append(totals(release));
if (data.download) showDownload(data.download);
if (problems.length) {
  const ordered = [...problems].sort((a, b) => a.severity.localeCompare(b.severity));
  section("problems", "Problems", "", [table([{ title: "", cell: describeProblem }], ordered, 8).element]);
}
if (release) showGroups(release);
const search = release ? [showSearchable(release)] : [];
if (release) showWaste(release);
showStages();
document.body.append(html("header", {}, [html("h1", {}, [data.title]), contents, ...search]), sections);
