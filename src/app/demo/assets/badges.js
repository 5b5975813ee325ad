/** The small marks that recur on the page: faces, labels and file formats. */

import { el } from "./dom.js";

/** @import { Label, Person, State, UsageInfo } from "./types.js" */

const FACE_TONES = 6;
const FORMATS = new Map([
  ["Microsoft Word", { letters: "W", tone: "word" }],
  ["Microsoft Excel", { letters: "X", tone: "excel" }],
  ["Microsoft PowerPoint", { letters: "P", tone: "powerpoint" }],
  ["PDF", { letters: "PDF", tone: "pdf" }],
  ["Source Code", { letters: "</>", tone: "plain" }],
]);

/**
 * @param {State} state
 * @param {string} id
 * @returns {Person}
 */
export const personOf = (state, id) =>
  state.people.find((person) => person.id === id) ?? { id, name: id, role: "", guest: false };

/** @param {Person} person */
export const firstName = (person) => person.name.split(" ")[0] ?? person.name;

/** @param {Person} person */
export const nameWithKind = (person) => (person.guest ? `${person.name} (guest)` : person.name);

/**
 * @param {State} state
 * @param {string} id A room's id, or "personal".
 */
export const placeName = (state, id) => state.rooms.find((room) => room.id === id)?.name ?? "Personal chat";

/**
 * @param {State} state
 * @param {Person} person
 */
export function face(state, person) {
  const initials = person.name.match(/(?<=^|\s)\p{L}/gu) ?? [];
  const tone = person.guest ? "guest" : `tone-${state.people.indexOf(person) % FACE_TONES}`;
  return el("span", { class: `face ${tone}`, "aria-hidden": "true" }, initials.slice(0, 2).join(""));
}

/**
 * @param {UsageInfo | undefined} usage
 * @param {Label[]} labels
 */
export function labelChip(usage, labels) {
  if (!usage) return el("span", { class: "label none" }, "No label");
  const known = labels.find((label) => label.id === usage["@id"]);
  return el(
    "span",
    { class: known ? `label rank-${known.rank}` : "label", title: usage.description },
    usage.name,
  );
}

/** @param {string} [format] One of the icon names that Teams knows. */
export function formatIcon(format = "Text") {
  const { letters, tone } = FORMATS.get(format) ?? { letters: "TXT", tone: "plain" };
  return el("span", { class: `format ${tone}`, role: "img", "aria-label": format }, letters);
}
