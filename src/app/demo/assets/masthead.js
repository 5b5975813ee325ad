/** The top of the page: the company, the engine, the way to the console, and the server's notices. */

import { consoleLink } from "./api.js";
import { byId, el, redraw, setText, webAddress } from "./dom.js";

/** @import { Actions, View } from "./types.js" */

const ENGINES = { llm: "Language model", local: "Local models", keyword: "Keyword search" };

/** @type {Set<string>} */
const dismissed = new Set();

/**
 * Text between backticks is drawn as code.
 *
 * @param {HTMLElement} banner
 * @param {string} text
 */
export function fillBanner(banner, text) {
  const pieces = text.split("`").map((piece, place) => (place % 2 ? el("code", {}, piece) : piece));
  const dismiss = el("button", { type: "button", "aria-label": "Dismiss" }, "×");
  dismiss.addEventListener("click", () => {
    banner.hidden = true;
    dismissed.add(withoutFigures(text));
  });
  banner.replaceChildren(el("span", {}, ...pieces), dismiss);
  return banner;
}

/** @param {string} notice It is still the same one when its percentage has risen. */
const withoutFigures = (notice) => notice.replace(/\d+/g, "");

async function openConsole() {
  // Browsers allow a new tab only during the click, which is before the link is known.
  const tab = window.open();
  if (tab) tab.opener = null;
  try {
    const url = webAddress(await consoleLink());
    if (!url) throw new Error("The console's sign-in link isn't a web address.");
    (tab ?? window).location.href = url;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

/** @param {Actions} actions */
export function createMasthead(actions) {
  byId("open-console", HTMLButtonElement).addEventListener("click", () =>
    openConsole().catch(actions.report),
  );

  /** @param {View} view */
  return ({ state }) => {
    setText(byId("company", HTMLElement), `Demo · ${state.company}`);
    setText(byId("engine", HTMLElement), ENGINES[state.engine]);
    const progress = byId("progress", HTMLElement);
    progress.hidden = !state.progress;
    setText(progress, state.progress ?? "");
    const notices = state.notices.filter((notice) => !dismissed.has(withoutFigures(notice)));
    redraw(byId("notices", HTMLElement), notices, () =>
      notices.map((notice) => fillBanner(el("p", { class: "banner" }), notice)),
    );
  };
}
