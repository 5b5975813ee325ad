/** Who the visitor is, and where they ask. */

import { PERSONAL } from "./api.js";
import { face, firstName } from "./badges.js";
import { byId, el, icon, keyedList, setText } from "./dom.js";

/** @import { Actions, View } from "./types.js" */

/**
 * @typedef {object} Choice
 * @property {string} id
 * @property {string} name
 * @property {string} detail
 * @property {() => Element} picture
 * @property {boolean} checked
 * @property {boolean} [disabled]
 * @property {() => void} choose
 */

/** @param {string} group The id of the element that holds the radio buttons. */
function radioGroup(group) {
  const parent = byId(group, HTMLElement);
  return keyedList(
    parent,
    (/** @type {Choice} */ choice) => choice.id,
    ({ id, name, picture }) => {
      const input = el("input", { type: "radio", name: group, value: id });
      const detail = el("small");
      const element = el(
        "label",
        { class: "choice" },
        input,
        picture(),
        el("span", {}, el("strong", {}, name), detail),
      );
      return {
        element,
        update(choice) {
          // On a phone the choices are a strip that scrolls sideways.
          if (choice.checked && !input.checked)
            parent.scrollLeft = element.offsetLeft - parent.clientWidth / 4;
          input.checked = choice.checked;
          input.disabled = choice.disabled ?? false;
          input.onchange = choice.choose;
          setText(detail, choice.detail);
        },
      };
    },
  );
}

/** @param {Actions} actions */
export function createPickers(actions) {
  const showPeople = radioGroup("people");
  const showRooms = radioGroup("rooms");

  /** @param {View} view */
  return ({ state, person, room }) => {
    showPeople(
      state.people.map((other) => ({
        id: other.id,
        name: other.name,
        detail: other.guest && !/guest/i.test(other.role) ? `Guest · ${other.role}` : other.role,
        picture: () => face(state, other),
        checked: other.id === person.id,
        choose: () => actions.go(other.id, room?.id ?? PERSONAL),
      })),
    );
    showRooms([
      {
        id: PERSONAL,
        name: "Personal chat",
        detail: "You and Citewell",
        picture: () => icon("personal"),
        checked: !room,
        choose: () => actions.go(person.id, PERSONAL),
      },
      ...state.rooms.map(({ id, name, kind, members }) => {
        const member = members.includes(person.id);
        const size = members.length === 1 ? "1 person" : `${members.length} people`;
        const guest = state.people.some((other) => other.guest && members.includes(other.id));
        return {
          id,
          name,
          detail: member ? `${size}${guest ? ", with a guest" : ""}` : `${firstName(person)} isn’t a member`,
          picture: () => icon(kind),
          checked: id === room?.id,
          disabled: !member,
          choose: () => actions.go(person.id, id),
        };
      }),
    ]);
  };
}
