/** A question with its replies: in a room, the asker's beside another member's. */

import { isTypingIndicator } from "./activity.js";
import { PERSONAL } from "../api.js";
import { face, firstName, nameWithKind, personOf, placeName } from "../badges.js";
import { el, redraw, setOptions, setText } from "../dom.js";
import { createReplies } from "./message.js";

/** @import { Actions, Turn, View } from "../types.js" */
/** @typedef {{ element: HTMLElement, update: (turn: Turn, view: View) => void }} Part */

/**
 * @param {Actions} actions
 * @returns {Part}
 */
function createAskerPane(actions) {
  const title = el("header", { class: "pane-head" });
  const replies = createReplies(actions);
  return {
    element: el("div", { class: "pane asker" }, title, replies.element),
    update(turn, view) {
      const asker = turn.text ? personOf(view.state, turn.person) : view.person;
      title.hidden = !view.room || !turn.text;
      redraw(title, asker, () => [face(view.state, asker), "What", el("strong", {}, asker.name), "sees"]);
      replies.update(turn, asker, view);
    },
  };
}

/**
 * @param {Actions} actions
 * @returns {Part}
 */
function createListenerPane(actions) {
  const portrait = el("span");
  const select = el("select", { "aria-label": "Another member of the room" });
  const title = el("header", { class: "pane-head" }, portrait, "What", select, "sees");
  const replies = createReplies(actions);
  const nothingMore = el("p", { class: "nothing-more" });
  const element = el("div", { class: "pane listener" }, title, replies.element, nothingMore);
  /** @type {string | undefined} */
  let chosen;

  /** @type {Part["update"]} */
  function update(turn, view) {
    const { state, room } = view;
    const others = state.people.filter(({ id }) => id !== turn.person && room?.members.includes(id));
    // Unless one was chosen: the visitor, or else a guest, who is the likeliest to be kept from something.
    const listener =
      others.find(({ id }) => id === chosen) ??
      others.find(({ id }) => id === view.person.id) ??
      others.find(({ guest }) => guest) ??
      others.at(-1);
    element.hidden = !listener;
    if (!listener) return;

    setOptions(
      select,
      others.map((person) => [person.id, nameWithKind(person)]),
    );
    if (select.value !== listener.id) select.value = listener.id;
    select.onchange = () => {
      chosen = select.value;
      update(turn, view);
    };
    redraw(portrait, listener, () => [face(state, listener)]);
    replies.update(turn, listener, view);
    nothingMore.hidden = !turn.messages.some(
      ({ route, activity }) => route !== "room" && !isTypingIndicator(activity),
    );
    setText(nothingMore, `Nothing else reaches ${firstName(listener)}.`);
  }

  return { element, update };
}

/**
 * @param {Turn} turn
 * @param {View} view
 */
function drawQuestion(turn, { state, room }) {
  if (!turn.text) return [el("p", {}, el("strong", {}, "Citewell"), " writes")];
  const asker = personOf(state, turn.person);
  const elsewhere = !room && turn.room !== PERSONAL;
  const caption = elsewhere ? `asked in ${placeName(state, turn.room)}, and was answered here` : "asks";
  return [el("p", {}, el("strong", {}, asker.name), ` ${caption}`), el("h2", {}, turn.text)];
}

/**
 * @param {{ turn: Turn, view: View }} first
 * @param {Actions} actions
 */
export function createTurn(first, actions) {
  const question = el("header", { class: "question" });
  const hasListeners = first.view.room && first.turn.text;
  const panes = [createAskerPane(actions), ...(hasListeners ? [createListenerPane(actions)] : [])];
  const why = el("p", { class: "why" });
  const json = el("pre", { tabindex: "0" });
  const element = el(
    "section",
    { class: hasListeners ? "turn" : "turn solo", "data-turn": first.turn.id },
    question,
    el("div", { class: "panes" }, ...panes.map((pane) => pane.element)),
    why,
    el("details", { class: "raw" }, el("summary", {}, "The JSON that Teams would get"), json),
  );
  return {
    element,
    /** @param {{ turn: Turn, view: View }} now */
    update({ turn, view }) {
      element.setAttribute("aria-busy", String(!turn.done));
      redraw(question, [turn.person, turn.text], () => drawQuestion(turn, view));
      for (const pane of panes) pane.update(turn, view);
      why.hidden = !turn.why;
      redraw(why, turn.why, () => [el("strong", { class: "eyebrow" }, "Why"), el("span", {}, turn.why)]);
      setText(
        json,
        JSON.stringify(
          turn.messages.map(({ route, activity }) => ({ route, activity })),
          null,
          2,
        ),
      );
    },
  };
}
