/** "Change the world and watch": relabel a document or change a room's members, and say what came of it. */

import { describe, relabel, setMembership } from "./api.js";
import { firstName, labelChip, nameWithKind, personOf } from "./badges.js";
import { byId, redraw, setOptions, setText } from "./dom.js";
import { conversationKey, turnsOf } from "./transcript.js";

/** @import { Actions, State, View } from "./types.js" */

const relabelForm = byId("relabel", HTMLFormElement);
const documentSelect = byId("relabel-document", HTMLSelectElement);
const labelSelect = byId("relabel-label", HTMLSelectElement);
const membershipForm = byId("membership", HTMLFormElement);
const personSelect = byId("membership-person", HTMLSelectElement);
const status = byId("world-status", HTMLElement);

/**
 * The documents cited in the conversation on show, oldest first, with the message that cited each.
 *
 * @param {View} view
 */
function citedDocuments(view) {
  return turnsOf(view)
    .flatMap((turn) => turn.messages)
    .flatMap(({ id }) => {
      const cited = view.state.documents.find(({ messages }) => messages.includes(id));
      return cited ? [{ message: id, document: cited.id }] : [];
    });
}

/**
 * Every edited message, under a key that changes with each further edit.
 *
 * @param {State} state
 */
function editsOf(state) {
  const edited = state.turns.flatMap((turn) => turn.messages).filter((message) => message.edited);
  return new Map(edited.map((message) => [JSON.stringify(message), message]));
}

/** @param {View} view */
function showRelabel({ state }) {
  const hasLabels = state.labels.length > 0;
  relabelForm.hidden = !hasLabels || state.documents.length === 0;
  byId("relabel-hint", HTMLElement).hidden = !hasLabels || !relabelForm.hidden;
  setText(
    byId("world-about", HTMLElement),
    `${hasLabels ? "Relabel a source or let" : "Let"} a guest in: Citewell revisits what it said.`,
  );
  const chosen = state.documents.find(({ id }) => id === documentSelect.value);
  const label = state.labels.find(({ id }) => id === chosen?.label);
  const possible = state.labels.filter(({ id }) => chosen?.labels.includes(id));
  setOptions(
    labelSelect,
    possible.toReversed().map(({ id, name }) => [id, name]),
  );
  redraw(byId("relabel-current", HTMLElement), label, () => [
    "now",
    labelChip(label && { "@id": label.id, name: label.name }, state.labels),
  ]);
}

/** @param {View} view */
function showMembership({ state, room }) {
  membershipForm.hidden = !room;
  byId("world-hint", HTMLElement).hidden = Boolean(room);
  if (!room) return;
  const name = firstName(personOf(state, personSelect.value));
  setText(
    byId("membership-submit", HTMLElement),
    room.members.includes(personSelect.value) ? `Remove ${name} from the room` : `Add ${name} to the room`,
  );
}

/** @param {Actions} actions */
export function createWorld(actions) {
  /** @type {View} */
  let view;
  let conversation = "";
  /** @type {Set<string>} Messages whose source has had its turn as the default. */
  const offered = new Set();
  /** @type {{ done: string, expected: string, editsBefore: Map<string, unknown> } | undefined} */
  let lastChange;

  /**
   * @param {() => Promise<unknown>} send
   * @param {string} done
   * @param {string} expected What to say while no answer has been taken back.
   */
  async function change(send, done, expected) {
    const editsBefore = editsOf(view.state);
    lastChange = undefined;
    try {
      await send();
      lastChange = { done, expected, editsBefore };
      showOutcome();
      actions.refresh();
    } catch (error) {
      setText(status, describe(error));
    }
  }

  function showOutcome() {
    if (!lastChange) return;
    const { done, expected, editsBefore } = lastChange;
    const edits = [...editsOf(view.state)].filter(([key]) => !editsBefore.has(key));
    const answers = edits.length === 1 ? "1 answer" : `${edits.length} answers`;
    const outcome = edits.length === 0 ? expected : `Citewell took back ${answers}.`;
    setText(status, `${done} ${outcome}`);
  }

  /** Offers the changes most likely to show a recall, without undoing the visitor's own choices on each poll. */
  function chooseDefaults() {
    const { state, room } = view;
    if (conversation !== conversationKey(view)) {
      conversation = conversationKey(view);
      offered.clear();
      lastChange = undefined;
      setText(status, "");
      const outsiders = state.people.filter(({ id }) => !room?.members.includes(id));
      const newcomer =
        outsiders.find(({ guest }) => guest) ?? outsiders[0] ?? state.people.find(({ guest }) => guest);
      if (newcomer) personSelect.value = newcomer.id;
    }
    for (const cited of citedDocuments(view)) {
      if (!offered.has(cited.message)) documentSelect.value = cited.document;
      offered.add(cited.message);
    }
  }

  documentSelect.addEventListener("change", () => showRelabel(view));
  personSelect.addEventListener("change", () => showMembership(view));
  relabelForm.addEventListener("submit", (event) => {
    event.preventDefault();
    const place = (/** @type {string | null | undefined} */ label) =>
      view.state.labels.findIndex(({ id }) => id === label);
    const before = view.state.documents.find(({ id }) => id === documentSelect.value)?.label;
    const expected =
      place(labelSelect.value) > place(before)
        ? "A room answer from it is taken back within seconds, and posted again if the room may have that label."
        : "A posted answer’s label is never lowered, so only new answers have it.";
    change(
      () => relabel({ document: documentSelect.value, label: labelSelect.value }),
      `“${documentSelect.selectedOptions[0]?.text}” is now ${labelSelect.selectedOptions[0]?.text}.`,
      `${expected} A label doesn’t set who may read a document.`,
    );
  });
  // By its second click, the button would undo what the first did.
  byId("membership-submit", HTMLElement).addEventListener("click", (event) => {
    if (event.detail > 1) event.preventDefault();
  });
  membershipForm.addEventListener("submit", (event) => {
    event.preventDefault();
    const { state, room } = view;
    if (!room) return;
    const person = personOf(state, personSelect.value);
    const member = !room.members.includes(person.id);
    change(
      () => setMembership({ room: room.id, person: person.id, member }),
      `${person.name} ${member ? "joined" : "left"} ${room.name}.`,
      member
        ? "An answer here that they may not read is taken back within seconds."
        : "Earlier answers stay as they are.",
    );
  });

  /** @param {View} next */
  return (next) => {
    view = next;
    const { documents, people } = view.state;
    setOptions(
      documentSelect,
      documents.map(({ id, title, path }) => {
        const hasNamesake = documents.some((other) => other.title === title && other.id !== id);
        return [id, hasNamesake ? `${title} (${path})` : title];
      }),
    );
    setOptions(
      personSelect,
      people.map((person) => [person.id, nameWithKind(person)]),
    );
    chooseDefaults();
    showRelabel(view);
    showMembership(view);
    showOutcome();
  };
}
