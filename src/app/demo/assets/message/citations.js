/** A citation as a marker with its card, and as a line under the answer. */

import { formatIcon, labelChip } from "../badges.js";
import { el, icon, webAddress } from "../dom.js";

/** @import { Citation, Label } from "../types.js" */

const GAP_PX = 8;
/** Long enough for the pointer to cross from a marker to its card. */
const LINGER_MS = 200;
const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

/** @type {{ marker: HTMLElement, card: HTMLElement } | undefined} */
let open;
let cardCount = 0;

/**
 * The demo's own page for a document marks the cited sentence. A PDF's address names its page already.
 *
 * @param {Citation["appearance"]} appearance
 */
function sourceAddress({ url, abstract = "" }) {
  const address = webAddress(url);
  return (
    address &&
    (address.includes("#") ? address : `${address}?${new URLSearchParams({ quote: abstract })}#cited`)
  );
}

function close() {
  if (open?.card.matches(":popover-open")) open.card.hidePopover();
  open?.marker.setAttribute("aria-expanded", "false");
  open = undefined;
}

/** Puts the open card under its marker, or over it where there is no room, and within the window. */
function place() {
  if (!open) return;
  const { marker, card } = open;
  const { left, top, bottom } = marker.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = bottom + card.offsetHeight + 2 * GAP_PX <= clientHeight;
  const x = Math.min(left - card.offsetWidth / 4, clientWidth - card.offsetWidth - GAP_PX);
  const y = fitsBelow ? bottom + GAP_PX : top - card.offsetHeight - GAP_PX;
  card.style.left = `${Math.max(GAP_PX, x)}px`;
  card.style.top = `${Math.max(GAP_PX, y)}px`;
}

addEventListener("resize", place);
addEventListener("scroll", place, { capture: true, passive: true });
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !open) return;
  if (open.card.contains(document.activeElement)) open.marker.focus();
  close();
});
addEventListener("pointerdown", ({ target }) => {
  if (target instanceof Element && !target.closest(".cite")) close();
});

/**
 * @param {Citation} citation
 * @param {Label[]} labels
 */
function drawCard({ appearance }, labels) {
  const href = sourceAddress(appearance);
  return el(
    "span",
    {
      class: "cite-card",
      id: `cite-card-${++cardCount}`,
      popover: "manual",
      role: "group",
      "aria-label": "Source",
      tabindex: "-1",
    },
    el(
      "span",
      { class: "cite-head" },
      formatIcon(appearance.image?.name),
      el("span", {}, el("strong", {}, appearance.name), el("small", {}, appearance.keywords?.join(" · "))),
    ),
    appearance.abstract && el("q", {}, appearance.abstract),
    el(
      "span",
      { class: "cite-foot" },
      labelChip(appearance.usageInfo, labels),
      href && el("a", { href, ...NEW_TAB }, "Open the source", icon("open")),
    ),
  );
}

/**
 * The card follows its marker in the document, so Tab goes from the marker to the card's link.
 *
 * @param {Citation} citation
 * @param {Label[]} labels
 */
export function drawMarker(citation, labels) {
  const card = drawCard(citation, labels);
  const marker = el(
    "button",
    {
      type: "button",
      class: "marker",
      "aria-label": `Source ${citation.position}: ${citation.appearance.name}`,
      "aria-expanded": "false",
      "aria-controls": card.id,
    },
    String(citation.position),
  );
  // The word joiner keeps the marker on the line of the word before it.
  const both = el("span", { class: "cite" }, "\u2060", marker, card);

  function show() {
    if (open?.card === card) return;
    close();
    open = { marker, card };
    card.showPopover();
    marker.setAttribute("aria-expanded", "true");
    place();
  }

  marker.addEventListener("focus", show);
  marker.addEventListener("click", show);
  both.addEventListener("pointerenter", show);
  both.addEventListener("pointerleave", ({ pointerType }) => {
    if (pointerType === "touch") return;
    setTimeout(() => {
      if (open?.card === card && !both.matches(":hover, :focus-within")) close();
    }, LINGER_MS);
  });
  both.addEventListener("focusout", ({ relatedTarget }) => {
    if (open?.card === card && relatedTarget instanceof Node && !both.contains(relatedTarget)) close();
  });
  return both;
}

/**
 * @param {Citation[]} citations
 * @param {Label[]} labels
 */
export function drawSources(citations, labels) {
  // One label for all is already on the message; only a mix needs spelling out.
  const mixed = new Set(citations.map(({ appearance }) => appearance.usageInfo?.name)).size > 1;
  const lines = citations.map(({ position, appearance }) => {
    const href = sourceAddress(appearance);
    return el(
      "li",
      {},
      el("span", { class: "position" }, String(position)),
      formatIcon(appearance.image?.name),
      el(
        "span",
        { class: "source" },
        href ? el("a", { href, ...NEW_TAB }, appearance.name) : el("span", {}, appearance.name),
        mixed && labelChip(appearance.usageInfo, labels),
      ),
    );
  });
  return el("ul", { class: "sources", "aria-label": "Sources" }, ...lines);
}
