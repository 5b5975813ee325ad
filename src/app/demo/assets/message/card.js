/** The parts of Adaptive Cards that Citewell uses, in a message or in a dialog. */

import { describe, press } from "../api.js";
import { byId, el } from "../dom.js";

/** @import { Actions, Card, CardAction, CardElement, Task } from "../types.js" */
/** @typedef {(action: CardAction, fields: Record<string, string>) => Promise<string | undefined>} OnPress */

const dialog = byId("dialog", HTMLDialogElement);

/** @param {CardElement} element */
function drawInput({ type, id, value, placeholder, maxLength, choices = [] }) {
  if (type === "Input.Date") return el("input", { type: "date", name: id, value });
  if (type === "Input.Text")
    return el("textarea", { name: id, placeholder, maxlength: maxLength?.toString() }, value);
  const options = choices.map(
    (choice) => new Option(choice.title, choice.value, false, choice.value === value),
  );
  return el("select", { name: id }, ...options);
}

/**
 * @param {CardElement} element
 * @returns {HTMLElement[]}
 */
function drawElement(element) {
  const { type, id, title, label, inlines = [] } = element;
  if (type === "Input.Toggle")
    return [
      el("label", { class: "toggle" }, el("input", { type: "checkbox", name: id, value: "true" }), title),
    ];
  if (type.startsWith("Input.")) return [el("label", {}, el("span", {}, label), drawInput(element))];
  return inlines.map((run) => {
    if (run.color) return el("p", { class: "error", role: "alert" }, run.text);
    return el(
      "p",
      { class: run.isSubtle ? "muted" : undefined },
      run.weight ? el("strong", {}, run.text) : run.text,
    );
  });
}

/**
 * @param {Card} card
 * @param {OnPress} onPress Gives what to tell the person, if anything. What they typed stays if it fails.
 */
export function drawCard({ body, actions = [] }, onPress) {
  const all = [...actions, ...body.flatMap((element) => element.actions ?? [])];
  const status = el("p", { class: "card-status", role: "status" });
  const buttons = all.map((action, place) =>
    el("button", { value: String(place), class: place === 0 ? "primary" : undefined }, action.title),
  );
  const form = el(
    "form",
    { class: "adaptive" },
    ...body.flatMap(drawElement),
    buttons.length > 0 && el("div", { class: "actions" }, ...buttons),
    status,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const action = all[Number(event.submitter?.getAttribute("value"))];
    const fields = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    if (action) status.textContent = await onPress(action, fields).then((said) => said ?? "", describe);
  });
  return form;
}

/**
 * @param {Task} task
 * @param {OnPress} onPress
 */
export function openDialog({ title, card }, onPress) {
  const form = drawCard(card.content, onPress);
  const cancel = el("button", { type: "button" }, "Cancel");
  cancel.addEventListener("click", closeDialog);
  form.querySelector(".actions")?.append(cancel);
  byId("dialog-title", HTMLElement).textContent = title;
  byId("dialog-body", HTMLElement).replaceChildren(form);
  if (!dialog.open) dialog.showModal();
  return form;
}

export function closeDialog() {
  dialog.close();
}

/**
 * A card in a message. Its buttons send what Teams would.
 *
 * @param {Card} card
 * @param {{ person: string, message: string }} who
 * @param {Actions} actions
 */
export function drawMessageCard(card, who, actions) {
  /** @type {OnPress} */
  async function onPress({ type, data }, fields) {
    const dialogStep = data?.msteams ? "task/fetch" : "task/submit";
    const name = type === "Action.Execute" ? "adaptiveCard/action" : dialogStep;
    const { task, value } = await press({ ...who, name, data: { ...fields, ...data } });
    actions.refresh();
    if (typeof task?.value === "object") {
      openDialog(task.value, onPress);
      return undefined;
    }
    closeDialog();
    const said = task?.value ?? value;
    return typeof said === "string" ? said : undefined;
  }
  return drawCard(card, onPress);
}
