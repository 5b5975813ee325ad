/** Thumbs on a message, and the form that the bot sends for them. */

import { feedbackForm, sendFeedback } from "./api.js";
import { closeDialog, openDialog } from "./card.js";
import { el, icon } from "./dom.js";

/** @import { Actions, Reaction } from "./types.js" */

/** @type {Map<string, Reaction>} By person and message, so that a redrawn message keeps its vote. */
const votes = new Map();

/**
 * @param {string} person Who would be voting.
 * @param {string} message
 * @param {Actions} actions
 */
export function drawThumbs(person, message, actions) {
  const key = JSON.stringify([person, message]);
  const thanks = el("span", { role: "status" });
  const buttons = [thumb("like", "Helpful"), thumb("dislike", "Not helpful")];

  function showVote() {
    for (const button of buttons)
      button.setAttribute("aria-pressed", String(button.value === votes.get(key)));
    thanks.textContent = votes.has(key) ? "Feedback sent" : "";
  }

  /**
   * @param {Reaction} reaction
   * @param {string} name
   */
  function thumb(reaction, name) {
    const vote = { person, message, reaction };
    const button = el(
      "button",
      { type: "button", value: reaction, "aria-label": name, title: name },
      icon("thumb"),
    );
    button.addEventListener("click", async () => {
      try {
        openDialog(await feedbackForm(vote), async (_, fields) => {
          await sendFeedback(vote, fields);
          closeDialog();
          actions.refresh();
          votes.set(key, reaction);
          showVote();
          return undefined;
        });
      } catch (error) {
        actions.report(error);
      }
    });
    return button;
  }

  showVote();
  return el("span", { class: "thumbs" }, thanks, ...buttons);
}
