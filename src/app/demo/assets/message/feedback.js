/** Thumbs on a message, and the form that the bot sends for them. */

import { feedbackForm, sendFeedback } from "../api.js";
import { closeDialog, openDialog } from "./card.js";
import { el, icon } from "../dom.js";

/** @import { Actions, Message, Reaction } from "../types.js" */

/**
 * @param {string} person Who would be voting.
 * @param {Message} message
 * @param {Actions} actions
 */
export function drawThumbs(person, message, actions) {
  const given = message.votes[person];

  /**
   * @param {Reaction} reaction
   * @param {string} name
   */
  function thumb(reaction, name) {
    const vote = { person, message: message.id, reaction };
    const button = el(
      "button",
      {
        type: "button",
        value: reaction,
        "aria-label": name,
        title: name,
        "aria-pressed": String(given?.reaction === reaction),
      },
      icon("thumb"),
    );
    button.addEventListener("click", async () => {
      try {
        const form = openDialog(await feedbackForm(vote), async (_, fields) => {
          await sendFeedback(vote, fields);
          closeDialog();
          actions.refresh();
          return undefined;
        });
        const comment = form.querySelector("textarea");
        if (comment) comment.value = given?.comment ?? "";
      } catch (error) {
        actions.report(error);
      }
    });
    return button;
  }

  return el(
    "span",
    { class: "thumbs" },
    el("span", { role: "status" }, given && "Feedback sent"),
    thumb("like", "Helpful"),
    thumb("dislike", "Not helpful"),
  );
}
