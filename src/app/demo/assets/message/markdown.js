/**
 * The Markdown that Citewell writes, and no more: paragraphs, which may be wholly in italics, bold, flat lists,
 * block quotes, backslash escapes, five entities and [n] markers. Anything else stays text.
 */

import { el } from "../dom.js";

/** @typedef {(position: number) => Node | undefined} DrawMarker Gives nothing for an unknown citation. */

const ENTITIES = new Map([
  ["&amp;", "&"],
  ["&lt;", "<"],
  ["&gt;", ">"],
  ["&#126;", "~"],
  ["&#124;", "|"],
]);
const TOKEN = /(\\[!-/:-@[-`{-~]|&(?:amp|lt|gt|#126|#124);|\*\*| ?\[\d+\])/;
const ITALIC = /^\*((?:\\.|[^*\\])+)\*$/;
const BLOCK_QUOTE = /((?:^>.*\n?)+)/m;
const LIST_ITEM = /^(?:-|(\d+)\.) +/;

/**
 * @param {HTMLElement} parent
 * @param {string} text
 * @param {DrawMarker} drawMarker
 */
function appendInline(parent, text, drawMarker) {
  // Splitting on a group leaves plain text at the even places and tokens at the odd ones.
  const pieces = text.split(TOKEN);
  let target = parent;
  pieces.forEach((piece, index) => {
    if (index % 2 === 0) {
      target.append(piece);
    } else if (piece.startsWith("\\")) {
      target.append(piece.slice(1));
    } else if (piece.endsWith("]")) {
      target.append(drawMarker(Number(piece.trim().slice(1, -1))) ?? piece);
    } else if (piece === "**" && target !== parent) {
      target = parent;
    } else if (piece === "**" && pieces.includes("**", index + 1)) {
      target = parent.appendChild(el("strong"));
    } else {
      target.append(ENTITIES.get(piece) ?? piece);
    }
  });
}

/**
 * @param {string} text
 * @param {DrawMarker} drawMarker
 * @returns {HTMLElement[]} Paragraphs, lists and block quotes.
 */
export function drawMarkdown(text, drawMarker) {
  return text
    .split(BLOCK_QUOTE)
    .flatMap((piece, index) =>
      index % 2 === 0
        ? drawBlocks(piece, drawMarker)
        : el("blockquote", {}, ...drawBlocks(piece.replace(/^> ?/gm, ""), drawMarker)),
    );
}

/**
 * @param {string} text
 * @param {DrawMarker} drawMarker
 * @returns {HTMLElement[]} Paragraphs and lists.
 */
function drawBlocks(text, drawMarker) {
  /** @type {HTMLElement[]} */
  const blocks = [];
  for (const chunk of text.split(/\n\s*\n|\n(?=(?:-|\d+\.) )/)) {
    const source = chunk.trim();
    if (!source) continue;
    const item = LIST_ITEM.exec(source);
    const block = el(item ? "li" : "p");
    const italic = ITALIC.exec(source)?.[1];
    if (italic) appendInline(block.appendChild(el("em")), italic, drawMarker);
    else appendInline(block, source.replace(LIST_ITEM, ""), drawMarker);

    const list = item?.[1] ? "ol" : "ul";
    const previous = blocks.at(-1);
    if (!item) blocks.push(block);
    else if (previous?.localName === list) previous.append(block);
    else blocks.push(el(list, { start: item[1] }, block));
  }
  return blocks;
}
