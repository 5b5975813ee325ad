/** What Citewell sent in a turn, as one person sees it. */

import { citationsOf, isStatus, isTypingIndicator, messageEntity } from "./activity.js";
import { PERSONAL } from "../api.js";
import { firstName, labelChip, placeName } from "../badges.js";
import { drawMessageCard } from "./card.js";
import { drawMarker, drawSources } from "./citations.js";
import { el, icon, keyedList, redraw } from "../dom.js";
import { drawThumbs } from "./feedback.js";
import { drawMarkdown } from "./markdown.js";

/** @import { Actions, Message, Person, Turn, View } from "../types.js" */
/** @typedef {{ message: Message, turn: Turn, viewer: Person, view: View }} Sighting */

/** @param {Sighting} sighting */
function drawRoute({ message, turn, viewer, view: { state, room } }) {
  if (!room) return undefined;
  const [symbol, text] = {
    room: [room.kind, `In ${placeName(state, turn.room)}`],
    private: ["lock", `Privately, in ${firstName(viewer)}’s chat with Citewell`],
    targeted: ["lock", `In the room, visible only to ${firstName(viewer)}`],
  }[message.route];
  return el("p", { class: "route" }, icon(symbol ?? PERSONAL), text);
}

/** @param {Sighting} sighting */
function drawHeader({ message, view }) {
  const entity = messageEntity(message.activity);
  const generated = entity?.additionalType?.includes("AIGeneratedContent");
  return el(
    "header",
    {},
    el("strong", { class: "sender" }, "Citewell"),
    generated && el("span", { class: "ai" }, icon("spark"), "AI generated"),
    message.edited && el("span", { class: "edited" }, "Edited"),
    entity?.usageInfo && labelChip(entity.usageInfo, view.state.labels),
  );
}

/**
 * @param {Sighting} sighting
 * @param {Actions} actions
 */
function drawSuggestedActions({ message, turn, viewer, view }, actions) {
  const offered = message.activity.suggestedActions?.actions.filter((action) => action.type === "imBack");
  if (!offered?.length || viewer.id !== turn.person) return undefined;
  const buttons = offered.map(({ title, value }) => {
    const button = el("button", { type: "button" }, title);
    button.addEventListener("click", () => {
      actions.go(viewer.id, message.route === "private" ? PERSONAL : (view.room?.id ?? PERSONAL));
      actions.ask(String(value));
    });
    return button;
  });
  return el("div", { class: "next" }, ...buttons);
}

/**
 * @param {Sighting} sighting
 * @param {Actions} actions
 */
function drawMessage(sighting, actions) {
  const { message, viewer, view } = sighting;
  const { activity } = message;
  const { labels } = view.state;
  const citations = citationsOf(activity);
  const text = drawMarkdown(activity.text ?? "", (position) => {
    const citation = citations.find((candidate) => candidate.position === position);
    return citation && drawMarker(citation, labels);
  });
  return [
    drawRoute(sighting),
    drawHeader(sighting),
    el("div", { class: isStatus(activity) ? "text status" : "text" }, ...text),
    ...(activity.attachments ?? []).map(({ content }) =>
      drawMessageCard(content, { person: viewer.id, message: message.id }, actions),
    ),
    el(
      "footer",
      {},
      citations.length > 0 && drawSources(citations, labels),
      activity.channelData?.feedbackLoop && drawThumbs(viewer.id, message, actions),
    ),
    drawSuggestedActions(sighting, actions),
  ];
}

/**
 * @param {Sighting} first
 * @param {Actions} actions
 */
function createMessage({ message: { id, route } }, actions) {
  const element = el("article", {
    class: "message",
    "data-message": id,
    "data-route": route,
    tabindex: "-1",
  });
  return {
    element,
    /** @param {Sighting} sighting */
    update(sighting) {
      const { message } = sighting;
      const hadFocus = element.contains(document.activeElement);
      element.classList.toggle("streaming", message.activity.type === "typing");
      element.classList.toggle("revised", message.edited);
      redraw(element, message, () => drawMessage(sighting, actions));
      if (hadFocus && !element.contains(document.activeElement)) element.focus({ preventScroll: true });
    },
  };
}

/**
 * The messages of a turn that reach a person, in the conversation on show.
 *
 * @param {Turn} turn
 * @param {Person} viewer
 * @param {View} view
 */
function seenBy(turn, viewer, view) {
  return turn.messages.filter(({ route, activity }) => {
    if (isTypingIndicator(activity)) return false;
    if (!view.room) return turn.room === PERSONAL || route === "private";
    return route === "room" || viewer.id === turn.person;
  });
}

/** @param {Actions} actions */
export function createReplies(actions) {
  const list = el("div", { class: "messages" });
  const typing = el(
    "p",
    { class: "typing", role: "img", "aria-label": "Citewell is typing" },
    el("i"),
    el("i"),
    el("i"),
  );
  const showMessages = keyedList(
    list,
    (/** @type {Sighting} */ { message, viewer }) => JSON.stringify([message.route, message.id, viewer.id]),
    (sighting) => createMessage(sighting, actions),
  );
  return {
    element: el("div", { class: "replies" }, list, typing),
    /**
     * @param {Turn} turn
     * @param {Person} viewer
     * @param {View} view
     */
    update(turn, viewer, view) {
      showMessages(seenBy(turn, viewer, view).map((message) => ({ message, turn, viewer, view })));
      typing.hidden = turn.done || !turn.messages.every(({ activity }) => isTypingIndicator(activity));
    },
  };
}
