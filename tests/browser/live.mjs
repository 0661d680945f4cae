// A game that runs under `aigrette watch --serve`, while a test saves its files.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { visit, watch } from "./harness.mjs";

export const [RED, GREEN, BLUE, YELLOW] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
];

/** Serves a project, and opens it. The page gets a mark that a reload wipes. */
export async function running(project, ...flags) {
  const watching = await watch(project, ...flags);
  const opened = await visit(watching.url);
  const reasons = [];
  opened.page.on("console", (message) => message.type() === "info" && reasons.push(message.text()));
  const mark = () => opened.page.evaluate(() => (window.mark = true));
  await mark();
  const save = (name, bytes) => {
    fs.mkdirSync(path.dirname(path.join(project, name)), { recursive: true });
    fs.writeFileSync(path.join(project, name), bytes);
    return watching.rebuilt();
  };
  const reloads = async () => (await opened.page.waitForFunction(() => !window.mark), mark());
  const isSamePage = async () => assert.ok(await opened.page.evaluate(() => window.mark), `it reloaded: ${reasons}`);
  return { ...opened, save, reloads, isSamePage };
}
