/** The question box and its options. */

import { firstName } from "./badges.js";
import { byId } from "./dom.js";
import { turnsOf } from "./transcript.js";

/** @import { Actions, View } from "./types.js" */

export const askOptions = () => ({
  slow: byId("slow", HTMLInputElement).checked,
});

/** Not on a touch screen, where its keyboard would cover the answer. */
export function focusQuestion() {
  if (!matchMedia("(pointer: coarse)").matches)
    byId("question", HTMLInputElement).focus({ preventScroll: true });
}

/** @param {Actions} actions */
export function createComposer(actions) {
  const input = byId("question", HTMLInputElement);

  const post = byId("post", HTMLInputElement);
  const attach = byId("attach", HTMLButtonElement);
  const picker = byId("file", HTMLInputElement);
  const postOption = byId("post-option", HTMLElement);

  attach.addEventListener("click", () => picker.click());
  // A file goes at once, with whatever has been typed.
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (file && (await actions.ask(input.value.trim(), { file }))) input.value = "";
    picker.value = "";
  });

  byId("skip", HTMLButtonElement).addEventListener("click", () => input.focus());

  byId("composer", HTMLFormElement).addEventListener("submit", async (event) => {
    event.preventDefault();
    const text = input.value.trim();
    input.value = "";
    const manner = { post: post.checked && !postOption.hidden };
    // A question that was refused goes back in the box, unless the next is already being typed.
    if (text && !(await actions.ask(text, manner))) input.value ||= text;
  });

  /** @param {View} view */
  return (view) => {
    const name = firstName(view.person);
    attach.hidden = Boolean(view.room);
    postOption.hidden = view.room?.kind !== "channel";
    const hasAsked = turnsOf(view).some((turn) => turn.person === view.person.id);
    input.placeholder = hasAsked ? `Follow up as ${name}` : `Ask Citewell as ${name}`;
  };
}
