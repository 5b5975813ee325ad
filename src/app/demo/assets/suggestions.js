/** The suggested questions, each of which shows one case. */

import { PERSONAL } from "./api.js";
import { firstName, personOf, placeName } from "./badges.js";
import { focusQuestion } from "./composer.js";
import { byId, el, keyedList } from "./dom.js";

/** @import { Actions, State, Suggestion, View } from "./types.js" */
/** @typedef {{ suggestion: Suggestion, state: State }} Item */

/**
 * @param {Item} first
 * @param {Actions} actions
 */
function createSuggestion({ suggestion, state: initial }, actions) {
  const { question, person, room, after } = suggestion;
  const button = el(
    "button",
    { type: "button", class: "suggestion" },
    el("strong", {}, suggestion.case),
    el("span", {}, question),
    el("small", {}, `${firstName(personOf(initial, person))} · ${placeName(initial, room)}`),
  );
  let latest = initial;
  let isSending = false;
  button.addEventListener("click", async ({ detail }) => {
    const there = latest.turns.filter((turn) => turn.person === person && turn.room === room && turn.text);
    const isUnderWay = isSending || there.some((turn) => turn.text === question && !turn.done);
    if (detail > 1 || isUnderWay) return;
    isSending = true;
    actions.go(person, room);
    // Someone who uses the keyboard is going through the suggestions, and stays among them.
    if (detail > 0) focusQuestion();
    // A follow-up means something only after its own question.
    if (after && there.at(-1)?.text !== after) await actions.ask(after);
    await actions.ask(question);
    isSending = false;
  });

  return {
    element: el("li", {}, button),
    /** @param {Item} item */
    update({ state }) {
      latest = state;
      const asked = state.turns.some(
        (turn) => turn.text === question && turn.person === person && turn.room === room,
      );
      button.classList.toggle("asked", asked);
      button.disabled =
        room !== PERSONAL && !state.rooms.some(({ id, members }) => id === room && members.includes(person));
      button.title = button.disabled ? `${personOf(state, person).name} is no longer in this room.` : "";
    },
  };
}

/** @param {Actions} actions */
export function createSuggestions(actions) {
  const show = keyedList(
    byId("suggestions", HTMLElement),
    (/** @type {Item} */ { suggestion }) => JSON.stringify(suggestion),
    (item) => createSuggestion(item, actions),
  );

  /** @param {View} view */
  return ({ state }) => {
    byId("tour", HTMLElement).hidden = state.suggestions.length === 0;
    show(state.suggestions.map((suggestion) => ({ suggestion, state })));
  };
}
