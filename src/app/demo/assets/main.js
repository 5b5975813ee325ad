/** Joins the parts of the page to the server's state and to where the visitor stands. */

import { PERSONAL, ask, describe, watchState } from "./api.js";
import { askOptions, createComposer } from "./composer.js";
import { byId } from "./dom.js";
import { createMasthead, fillBanner } from "./masthead.js";
import { createPickers } from "./pickers.js";
import { createSuggestions } from "./suggestions.js";
import { createTranscript } from "./transcript.js";
import { createWorld } from "./world.js";

/** @import { Actions, State } from "./types.js" */

const problem = byId("problem", HTMLElement);

// Kept in the address, so that a reload comes back to the same conversation.
const saved = new URLSearchParams(location.hash.slice(1));
let standpoint = { person: saved.get("person") ?? "", room: saved.get("room") ?? PERSONAL };
const locale = byId("locale", HTMLSelectElement);
locale.value = saved.get("locale") ?? "en";
locale.addEventListener("change", save);

function save() {
  history.replaceState(null, "", `#${new URLSearchParams({ ...standpoint, locale: locale.value })}`);
}

/** @type {State | undefined} */
let state;

/** @type {Actions} */
const actions = {
  go(person, room) {
    standpoint = { person, room };
    problem.hidden = true;
    render();
    save();
  },
  async ask(text, manner) {
    problem.hidden = true;
    try {
      await ask({ ...standpoint, text, ...askOptions(), ...manner });
    } catch (error) {
      actions.report(error);
      return false;
    }
    actions.refresh();
    return true;
  },
  refresh: watchState(
    (next) => {
      state = next;
      render();
    },
    (online) => {
      const offline = byId("offline", HTMLElement);
      // What failed while the demo was away is no news once it is back.
      if (online && !offline.hidden) problem.hidden = true;
      offline.hidden = online;
    },
  ),
  report(error) {
    fillBanner(problem, describe(error));
    problem.hidden = false;
    problem.scrollIntoView({ block: "nearest" });
  },
};

// The transcript comes last: it scrolls, so the parts around it must have their size by then.
const parts = [
  createMasthead,
  createPickers,
  createSuggestions,
  createComposer,
  createWorld,
  createTranscript,
].map((create) => create(actions));

function render() {
  const person = state?.people.find(({ id }) => id === standpoint.person) ?? state?.people[0];
  if (!state || !person) return;
  // Someone who isn't in the room, or no longer is, lands in their personal chat.
  const room = state.rooms.find(({ id, members }) => id === standpoint.room && members.includes(person.id));
  standpoint = { person: person.id, room: room?.id ?? PERSONAL };
  byId("layout", HTMLElement).hidden = false;
  for (const show of parts) show({ state, person, room });
}
