/** The demo's HTTP API. */

import { byId } from "./dom.js";

/** @import { Manner, Reaction, State, Task } from "./types.js" */

/** The `room` of a person's 1:1 chat with Citewell. */
export const PERSONAL = "personal";

const BUSY_POLL_MS = 300;
const IDLE_POLL_MS = 1000;
const TIME_LIMIT_MS = 15_000;

/** Is called when a request gets no response. */
let lost = () => {};

/**
 * @param {string} name
 * @param {object} [body] Makes the request a POST. A file is sent as it is.
 */
async function request(name, body) {
  const response = await fetch(`demo/${name}`, {
    cache: "no-store",
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
    ...(body && {
      method: "POST",
      headers: { "Content-Type": body instanceof File ? "application/octet-stream" : "application/json" },
      body: body instanceof File ? body : JSON.stringify(body),
    }),
  }).catch(() => {
    lost();
    throw new Error("The demo didn’t answer.");
  });
  if (!response.ok) throw new Error((await response.text()) || `The demo answered ${response.status}.`);
  return response;
}

/** @param {unknown} error */
export const describe = (error) => (error instanceof Error ? error.message : String(error));

const locale = () => byId("locale", HTMLSelectElement).value;

/** @param {{ person: string, room: string, text: string, slow: boolean } & Manner} question */
export async function ask({ file, ...question }) {
  const upload = file && { ...(await (await request("uploads", file)).json()), name: file.name };
  return request("ask", { ...question, file: upload, locale: locale() });
}

/**
 * @param {{ person: string, message: string, name: string, data: object }} invoke
 * @returns {Promise<{ task?: { value: Task | string }, value?: unknown }>}
 */
export const press = async (invoke) => (await request("press", { ...invoke, locale: locale() })).json();

/** @param {{ document: string, label: string }} change */
export const relabel = (change) => request("relabel", change);

/** @param {{ room: string, person: string, member: boolean }} change */
export const setMembership = (change) => request("membership", change);

/** @typedef {{ person: string, message: string, reaction: Reaction }} Vote */

/**
 * @param {Vote} vote
 * @returns {Promise<Task>} The form that Teams would open.
 */
export const feedbackForm = async (vote) =>
  (await (await request("feedback", { ...vote, locale: locale() })).json()).task.value;

/**
 * @param {Vote} vote
 * @param {Record<string, string>} form
 */
export const sendFeedback = (vote, form) => request("feedback", { ...vote, form, locale: locale() });

/** @returns {Promise<string>} A sign-in link. */
export const consoleLink = async () => (await (await request("console", {})).json()).url;

/**
 * Polls the state, one request at a time, so that an old state never overtakes a newer one.
 *
 * @param {(state: State) => void} onChange
 * @param {(online: boolean) => void} onConnection
 * @returns {() => void} Polls again at once.
 */
export function watchState(onChange, onConnection) {
  let wake = () => {};
  lost = () => onConnection(false);

  async function poll() {
    let seen = "";
    let delay = IDLE_POLL_MS;
    for (;;) {
      const woken = new Promise((resolve) => (wake = () => resolve(undefined)));
      try {
        const text = await (await request("state")).text();
        onConnection(true);
        if (text !== seen) {
          /** @type {State} */
          const state = JSON.parse(text);
          delay = state.turns.every((turn) => turn.done) ? IDLE_POLL_MS : BUSY_POLL_MS;
          onChange(state);
          seen = text;
        }
      } catch (error) {
        console.warn(error);
        onConnection(false);
      }
      await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, delay))]);
    }
  }

  poll();
  return () => wake();
}
