/** Reading an activity as Teams does. */

/** @import { Activity } from "../types.js" */

/** @param {Activity} activity */
export const messageEntity = (activity) =>
  activity.entities?.find((entity) => entity.type === "https://schema.org/Message");

/** @param {Activity} activity */
export const citationsOf = (activity) => messageEntity(activity)?.citation ?? [];

/**
 * Whether this is just "Citewell is typing", rather than a message or a step of a stream.
 *
 * @param {Activity} activity
 */
export const isTypingIndicator = (activity) => activity.type === "typing" && !activity.text;

/**
 * Whether this is a stream's status line, rather than the start of its answer.
 *
 * @param {Activity} activity
 */
export const isStatus = (activity) =>
  activity.type === "typing" && !activity.entities?.some((entity) => entity.streamType === "streaming");
