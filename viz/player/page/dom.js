// Builds nodes. Every string becomes a text node or an attribute, so none is ever read as markup.

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes a function is a listener, and false or undefined is left out
 * @param {(Child | Child[])[]} children
 */
function dress(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? '' : String(value));
  }
  return fill(node, ...children);
}

/**
 * Replaces a node's children.
 * @template {Element} E
 * @param {E} node
 * @param {...(Child | Child[])} children
 */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function html(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * An element of index.html.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Errors as the command prints them. Their words wrap, and the lines quoted from a file do not.
 * @param {string} text
 */
export function diagnostics(text) {
  return html('div', { class: 'diagnostics' }, text.split(/^( *\d+ \|.*\n *\| *\^+)/m).map((part, i) => html(i % 2 ? 'pre' : 'p', {}, i % 2 ? part : part.trim())));
}

/**
 * Writes a number to six digits, and a whole number in full.
 * @param {number} x
 */
export function numeral(x) {
  if (Number.isInteger(x) && Math.abs(x) < 1e15) return String(x);
  const rounded = Number(x.toPrecision(Math.abs(x) >= 1e5 && Math.abs(x) < 1e15 ? String(Math.trunc(Math.abs(x))).length + 1 : 6));
  return Math.abs(x) < 1e-6 || Math.abs(x) >= 1e15 ? rounded.toExponential() : String(rounded);
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function several(n, noun) {
  return `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
}
