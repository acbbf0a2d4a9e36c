// A transition as papers define it, with the truth values of one firing: its type and its index matrix.

import { html, numerals } from './dom.js';
import { holds } from './standing.js';

/** @import {Child} from './dom.js' */
/** @import {Formula, Transition} from './format.js' */
/** @import {Char, Firing, Route} from './trace.js' */
/** @import {View} from './view.js' */

/** @type {Record<string, string>} Colour alone would not tell every reader. */
const SIGNS = { true: '✓', false: '✗', full: 'full', spent: 'spent', short: 'short' };

const SENTENCES = 8;

/**
 * @param {View} view
 * @param {Firing} firing
 * @param {number[]} arrivals the stays that it began
 * @param {boolean} unfolded whether to show the matrix unasked
 */
export function firingCard(view, firing, arrivals, unfolded) {
  const transition = view.trace.net.transitions[firing.transition];
  const tried = firing.routes.map((route) => route.stay);
  const explained = { last: '' };
  return html('section', { class: 'card firing' },
    html('h2', {}, view.link('transition', firing.transition), ' fires'),
    transition.doc && html('p', { class: 'doc' }, view.prose(transition.doc)),
    typeLine(view, transition, (place) => firing.marked.includes(place)),
    view.fold(`matrix ${firing.transition}`, 'Index matrix', () => [matrix(view, transition, firing.routes)], unfolded),
    sentences(view, `routes ${firing.transition}`, firing.routes, (route) =>
      html('div', {}, view.sentence(route.stay, route.says, tried), evidence(view, route, explained))),
    firing.action.length > 0 && [html('h3', {}, 'Its action gives'), view.pairs(firing.action)],
    arrivals.length > 0 && [html('h3', {}, 'Then'), ...arrivalLines(view, `arrivals ${firing.transition}`, arrivals)]);
}

/**
 * The clauses that decided a route, with their values.
 * @param {View} view
 * @param {Route} route
 * @param {{last: string}} explained what was shown last, and is not repeated for the next token
 */
export function evidence(view, route, explained = { last: '' }) {
  const clauses = view.trace.clauses(route);
  const content = JSON.stringify(clauses);
  if (clauses.length === 0 || content === explained.last) return undefined;
  explained.last = content;
  return html('div', { class: 'clauses' }, clauses.map(({ predicate, text, holds, values }) => html('div', { class: 'clause' },
    html('b', { class: String(holds), 'aria-label': String(holds) }, SIGNS[String(holds)]),
    html('div', {}, predicate && html('span', { class: 'tag' }, 'in ', view.prose(predicate)), html('code', {}, text), view.pairs(values, distinctly(values))))));
}

/**
 * Writes numbers so that two that differ never look equal, as they may have been compared.
 * @param {Char[]} values
 */
function distinctly(values) {
  return numerals(values.flatMap(({ value }) => (typeof value === 'number' ? [value] : [])), 6);
}

/**
 * @param {View} view
 * @param {string} key
 * @param {number[]} stays
 */
export function arrivalLines(view, key, stays) {
  const { trace } = view;
  return sentences(view, key, stays.map((stay) => ({ stay, says: trace.kind(stay).says })), ({ stay, says }) => html('div', {},
    view.sentence(stay, says, stays),
    view.pairs(trace.chars(stay).filter((char) => char.written))));
}

/**
 * A line for each token. Tokens that all did the same share the line of the first.
 * @template {{stay: number, says: string}} T
 * @param {View} view
 * @param {string} key
 * @param {T[]} tokens
 * @param {(token: T) => Child} draw
 */
function sentences(view, key, tokens, draw) {
  if (tokens.length <= SENTENCES) return tokens.map(draw);
  return view.some(key, [...Map.groupBy(tokens, ({ says }) => says)], SENTENCES, ([says, alike]) =>
    html('div', { class: 'alike' }, view.some(`${key} ${says}`, alike, 1, draw, 'more likewise')));
}

/**
 * @param {View} view
 * @param {Transition} transition
 * @param {(place: number) => boolean} marked
 */
export function typeLine(view, transition, marked) {
  /** @type {(type: Formula) => Child} */
  const write = (type) => {
    const truth = String(holds(type, marked));
    if (!type.parts) return html('span', { class: `atom ${truth}` }, view.link('place', type.place), html('small', {}, SIGNS[truth]));
    const parts = type.parts.flatMap((part, i) => [i > 0 && ', ', write(part)]);
    return html('span', {}, html('b', { class: truth }, type.all ? '∧' : '∨'), '(', parts, ')');
  };
  return html('p', { class: 'type' }, html('span', { class: 'tag' }, 'Type'), write(transition.type));
}

/**
 * @param {View} view
 * @param {Transition} transition
 * @param {Route[]} routes
 */
export function matrix(view, transition, routes) {
  const rows = transition.inputs.map((from, i) => {
    const tried = routes.filter((route) => route.from === from);
    return html('tr', { class: routes.length > 0 && tried.length === 0 && 'idle' },
      html('th', { scope: 'row' }, view.link('place', from)),
      transition.outputs.map((to, j) => cell(view, transition.matrix[i][j], to, tried)));
  });
  return html('div', { class: 'scroll' }, html('table', { class: 'matrix' },
    html('thead', {}, html('tr', {}, html('td'), transition.outputs.map((to) => html('th', { scope: 'col' }, view.link('place', to))))),
    html('tbody', {}, rows)));
}

/**
 * A cell with its verdicts, counted if several tokens tried it.
 * @param {View} view
 * @param {string} predicate
 * @param {number} to
 * @param {Route[]} tried
 */
function cell(view, predicate, to, tried) {
  if (predicate === 'false') return html('td', { class: 'closed' }, 'false');
  const verdicts = Object.keys(SIGNS)
    .map((verdict) => ({ verdict, count: tried.filter((route) => route.cells[to] === verdict).length }))
    .filter(({ count }) => count > 0);
  const means = view.trace.net.predicates.find(({ name }) => name === predicate)?.means;
  return html('td', { class: verdicts[0]?.verdict, title: means || undefined },
    view.prose(predicate),
    verdicts.map(({ verdict, count }) => html('small', { class: verdict }, SIGNS[verdict], tried.length > 1 && ` ${count}`)));
}
