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
 * Writes a number to so many digits, and a whole number in full.
 * @param {number} x
 */
export function numeral(x, digits = 6) {
  if (Number.isInteger(x) && Math.abs(x) < 1e15) return String(x);
  const whole = Math.abs(x) >= 1 && Math.abs(x) < 1e15 ? String(Math.trunc(Math.abs(x))).length : 0;
  const rounded = Number(x.toPrecision(Math.max(digits, whole + Number(digits >= 6))));
  return Math.abs(x) < 1e-6 || Math.abs(x) >= 1e15 ? rounded.toExponential() : String(rounded);
}

/**
 * A way to write numbers with at least so many digits, and enough to tell these apart.
 * @param {number[]} xs
 * @param {number} digits
 * @param {number} within how far a numeral may be from its number
 */
export function numerals(xs, digits, within = Infinity) {
  const distinct = [...new Set(xs)];
  while (digits < 17 && new Set(distinct.map((x) => numeral(x, digits))).size < distinct.length) digits++;
  while (digits < 17 && distinct.some((x) => Math.abs(Number(numeral(x, digits)) - x) > within)) digits++;
  return (/** @type {number} */ x) => numeral(x, digits);
}

/**
 * Rebuilds parts of the page, and gives the focus back to the control that had it, or else to its pane.
 * @param {() => void} rebuild
 */
export function keepingFocus(rebuild) {
  const focused = document.activeElement;
  const pane = focused?.closest('.pane, #tour');
  if (!focused || !(pane instanceof HTMLElement)) return rebuild();
  const identity = (/** @type {Element} */ node) => `${node.className} ${node.getAttribute('data-key') ?? node.ariaLabel ?? node.textContent}`;
  const alike = () => [.../** @type {NodeListOf<HTMLElement>} */ (pane.querySelectorAll('button, summary'))].filter((node) => identity(node) === identity(focused));
  const turn = alike().findIndex((node) => node === focused);
  rebuild();
  if (!focused.isConnected) (alike()[turn] ?? alike().at(-1) ?? pane).focus({ preventScroll: true });
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function several(n, noun) {
  return `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
}
