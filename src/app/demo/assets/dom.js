/** Building and updating elements. Strings always become text nodes, never markup. */

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {Child[]} children */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | undefined>} [attributes]
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no ${kind.name} #${id}.`);
  return element;
}

/** @param {string} name A symbol of index.html, without its "i-". */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

/**
 * @param {string | undefined} url
 * @returns {string | undefined} The address, if it is an absolute http or https one.
 */
export const webAddress = (url) => (url && /^https?:\/\//i.test(url) ? url : undefined);

/**
 * Sets the text, and leaves a selection in it alone if it is the same.
 *
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Replaces an element's children, only if `data` differs from what they were drawn from.
 *
 * @param {Element} element
 * @param {unknown} data Everything that `draw` depends on.
 * @param {() => Child[]} draw
 */
export function redraw(element, data, draw) {
  const signature = JSON.stringify([data]);
  if (drawnFrom.get(element) === signature) return;
  drawnFrom.set(element, signature);
  element.replaceChildren(...present(draw()));
}

/**
 * Sets a select's options, and keeps the choice if it is still among them.
 *
 * @param {HTMLSelectElement} select
 * @param {[value: string, text: string][]} options
 */
export function setOptions(select, options) {
  const chosen = select.value;
  redraw(select, options, () =>
    options.map(([value, text]) => new Option(text, value, false, value === chosen)),
  );
}

/**
 * Keeps a parent's children in step with a list. An item that stays keeps its element, and so its focus.
 *
 * @template Item
 * @param {Element} parent
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => { element: Element, update: (item: Item) => void }} create
 * @returns {(items: Item[]) => void}
 */
export function keyedList(parent, keyOf, create) {
  /** @type {Map<string, ReturnType<typeof create>>} */
  const parts = new Map();
  return (items) => {
    const keys = new Set(items.map(keyOf));
    for (const [key, part] of parts) {
      if (keys.has(key)) continue;
      part.element.remove();
      parts.delete(key);
    }
    items.forEach((item, index) => {
      const part = parts.get(keyOf(item)) ?? create(item);
      parts.set(keyOf(item), part);
      const occupant = parent.children.item(index);
      if (occupant !== part.element) parent.insertBefore(part.element, occupant);
      part.update(item);
    });
  };
}

/** @param {string} text Read out by screen readers. */
export function announce(text) {
  byId("announcer", HTMLElement).textContent = text;
}
