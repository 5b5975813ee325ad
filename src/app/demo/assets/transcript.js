/** The conversation on show: its heading and its turns. */

import { PERSONAL } from "./api.js";
import { face, firstName } from "./badges.js";
import { announce, byId, keyedList, redraw, setText } from "./dom.js";
import { createTurn } from "./message/turn.js";

/** @import { Actions, Turn, View } from "./types.js" */

const KINDS = { groupChat: "Group chat", channel: "Channel" };
const names = new Intl.ListFormat("en-GB");

/**
 * A personal chat also holds the private answers to what its owner asked in rooms.
 *
 * @param {View} view
 */
export function turnsOf({ state, person, room }) {
  if (room) return state.turns.filter((turn) => turn.room === room.id);
  return state.turns.filter(
    (turn) =>
      turn.person === person.id &&
      (turn.room === PERSONAL || turn.messages.some(({ route }) => route === "private")),
  );
}

/**
 * Differs between conversations, and is the same for everyone in one room.
 *
 * @param {View} view
 */
export const conversationKey = ({ person, room }) => (room ? `room ${room.id}` : `person ${person.id}`);

/** @param {View} view */
function showHeading({ state, person, room }) {
  const members = room ? state.people.filter(({ id }) => room.members.includes(id)) : [person];
  const listed = names.format(members.map((member) => firstName(member) + (member.guest ? " (guest)" : "")));
  setText(byId("place-name", HTMLElement), room?.name ?? "Personal chat");
  setText(
    byId("place-about", HTMLElement),
    room ? `${KINDS[room.kind]} with ${listed}` : `Just ${firstName(person)} and Citewell`,
  );
  redraw(byId("place-faces", HTMLElement), members, () => members.map((member) => face(state, member)));
}

/** @param {Element | null} turn Where there is no room for all of it, the asker's last message is what counts. */
function bringIntoView(turn) {
  turn?.scrollIntoView({ block: "nearest" });
  turn?.querySelector(".asker .message:last-child")?.scrollIntoView({ block: "nearest" });
}

/** @param {Actions} actions */
export function createTranscript(actions) {
  const scroller = byId("transcript", HTMLElement);
  const list = byId("turns", HTMLElement);
  const showTurns = keyedList(
    list,
    (/** @type {{ turn: Turn, view: View }} */ { turn, view }) => `${conversationKey(view)} ${turn.id}`,
    (item) => createTurn(item, actions),
  );
  let conversation = "";
  /** @type {Map<string, string>} Each turn as it last was, to tell which one moved. */
  let before = new Map();

  // When the panel below unfolds, the latest answer must stay in sight: it is the one to watch.
  let height = 0;
  new ResizeObserver(() => {
    if (list.hasChildNodes()) scroller.scrollTop += Math.max(0, height - scroller.clientHeight);
    height = scroller.clientHeight;
  }).observe(scroller);

  /** @param {View} view */
  return (view) => {
    const turns = turnsOf(view);
    showHeading(view);
    byId("welcome", HTMLElement).hidden = turns.length > 0;
    showTurns(turns.map((turn) => ({ turn, view })));

    const now = new Map(turns.map((turn) => [turn.id, JSON.stringify(turn)]));
    const moved = turns.findLast(({ id }) => now.get(id) !== before.get(id));
    if (conversation !== conversationKey(view)) {
      scroller.scrollTop = turns.length > 0 ? scroller.scrollHeight : 0;
      if (scroller.scrollTop > 0) bringIntoView(list.lastElementChild);
    } else if (moved) {
      bringIntoView(list.children.item(turns.indexOf(moved)));
      if (moved.done)
        announce(
          moved.text
            ? `Citewell’s reply to “${moved.text}” is in the conversation. ${moved.why ?? ""}`
            : "Citewell has written.",
        );
    }
    conversation = conversationKey(view);
    before = now;
  };
}
