// Shows why the build failed, over the game, which goes on running. Every word of a message is set as text.
/* exported showErrors */

/**
 * @typedef {object} BuildError
 * @property {string} severity
 * @property {string | null} command
 * @property {string | null} file
 * @property {number | null} line
 * @property {number | null} column
 * @property {string} cause
 * @property {string | null} remedy
 * @property {string[]} quote
 */

/** @type {HTMLElement | undefined} */
let overlay;
let shownErrors = "[]";

/**
 * Styles are set from script, which a content security policy allows.
 * @type {(tag: string, style: string, ...children: (Node | string)[]) => HTMLElement}
 */
function styled(tag, style, ...children) {
  const element = document.createElement(tag);
  element.style.cssText = style;
  element.append(...children);
  return element;
}

/** @type {(error: BuildError) => HTMLElement} */
function describeError({ severity, command, file, line, column, cause, remedy, quote }) {
  const place = [file, line, column].filter((part) => part !== null).join(":");
  return styled(
    "div",
    "margin-top: 1.2em",
    styled("b", "color: #ff8a80", command ? `${severity}[${command}] ` : `${severity} `),
    styled("b", "color: #ffe0a3", place),
    styled("div", "", cause),
    styled("div", "color: #c9c2d6; margin-left: 2ch", quote.join("\n")),
    styled("div", "color: #a5d6c0", remedy ? `help: ${remedy}` : ""),
  );
}

/** @type {(errors: BuildError[]) => void} */
function showErrors(errors) {
  if (shownErrors === (shownErrors = JSON.stringify(errors))) return;
  overlay?.remove();
  if (errors.length === 0) return;
  const hide = styled("button", "float: right; font: inherit; margin-left: 1em; cursor: pointer", "Hide");
  const panel = styled(
    "div",
    `box-sizing: border-box; max-height: 70vh; overflow: auto; padding: 1.2em 1.6em; border-bottom: 3px solid #ff5252;
     background: #16141cf2; color: #f2eef7; font: 14px/1.5 ui-monospace, monospace;
     white-space: pre-wrap; overflow-wrap: anywhere`,
    hide,
    "The build failed. The game runs on the last good one.",
    ...errors.map(describeError),
  );
  panel.setAttribute("role", "alert");
  // The shadow tree keeps the page's styles out.
  overlay = styled("aigrette-overlay", "all: initial; position: fixed; inset: 0 0 auto 0; z-index: 2147483647");
  overlay.attachShadow({ mode: "open" }).append(panel);
  hide.addEventListener("click", () => overlay?.remove());
  document.documentElement.append(overlay);
}
