// What happened in the step at hand, what can happen next, and how the run ended.

import { diagnostics, html, several } from './dom.js';
import { arrivalLines, firingCard } from './firing.js';
import { prospect } from './standing.js';
import { range } from './trace.js';

/** @import {Outcome} from './format.js' */
/** @import {View} from './view.js' */

/** In a larger net, transitions with no token at all are left out of what comes next. */
const SMALL_NET = 6;

/**
 * @param {View} view
 * @param {number | undefined} chosen a transition, whose firing comes first
 */
export function story(view, chosen) {
  const { trace, frame } = view;
  const { outcome, final } = trace.data;
  const firings = trace.firings(frame).sort((a, b) => Number(b.transition === chosen) - Number(a.transition === chosen));
  const told = trace.arrivals(frame).filter((stay) => trace.kind(stay).says);
  const entries = told.filter((stay) => trace.kind(stay).entered);
  const brought = (/** @type {number} */ transition) =>
    told.filter((stay) => !trace.kind(stay).entered && trace.net.transitions[transition].outputs.includes(trace.kind(stay).place));
  return [
    frame === 0 && aboutCard(view),
    frame === trace.last && outcome && outcomeCard(view, outcome),
    ...view.some('firings', firings, 6, (firing) => firingCard(view, firing, brought(firing.transition), firings.length <= 3 || firing.transition === chosen)),
    entries.length > 0 && html('section', { class: 'card' }, html('h2', {}, 'New tokens'), arrivalLines(view, 'entries', entries)),
    !(frame === trace.last && final && outcome && !outcome.failed) && nextCard(view),
    trace.net.pools.length > 0 && html('section', { class: 'card resources' }, html('h2', {}, 'Resources'), poolLines(view, 'pools', range(0, trace.net.places.length))),
    html('section', { class: 'card marking' }, view.fold('marking', 'Marking', () => marking(view))),
  ];
}

/** @param {View} view */
function aboutCard(view) {
  const { doc, params, predicates } = view.trace.net;
  return (doc !== '' || params.length + predicates.length > 0) && html('section', { class: 'card' },
    html('h2', {}, 'About this net'),
    doc.split(/\n\s*\n/).map((paragraph) => paragraph.trim() && html('p', {}, view.prose(paragraph))),
    predicates.length > 0 && view.fold('predicates', 'Predicates', () => [glossary(view, predicates)], predicates.length <= 6),
    params.length > 0 && view.fold('params', 'Parameters', () => params.map((line) => html('p', { class: 'code' }, line))));
}

/**
 * @param {View} view
 * @param {{name: string, means: string, when: string}[]} predicates
 */
export function glossary(view, predicates) {
  return html('dl', {}, predicates.flatMap(({ name, means, when }) => [
    html('dt', {}, view.prose(name)),
    html('dd', {}, view.prose(means), when && html('div', { class: 'code' }, when)),
  ]));
}

/**
 * @param {View} view
 * @param {Outcome} outcome
 */
function outcomeCard(view, outcome) {
  return html('section', { class: `card outcome ${outcome.failed ? 'failed' : ''}` },
    html('h2', {}, 'Result'),
    html('p', {}, outcome.says),
    outcome.error && diagnostics(outcome.error),
    view.some('notes', outcome.notes, 8, (note) => html('p', { class: 'doc' }, view.prose(note))),
    outcome.report.length > 0 && html('dl', {}, outcome.report.flatMap(({ name, value }) => [
      html('dt', {}, name),
      html('dd', { class: 'value' }, view.value(`report ${name}`, view.trace.data.values[value])),
    ])));
}

/** @param {View} view */
function nextCard(view) {
  const count = view.trace.net.transitions.length;
  const prospects = range(0, count).map((i) => prospect(view.trace, i, view.frame)).filter(({ involved }) => involved || count <= SMALL_NET);
  return prospects.length > 0 && html('section', { class: 'card next' },
    html('h2', {}, 'After this step'),
    view.some('next', prospects, 8, ({ index, says, enabled }) =>
      html('p', { class: enabled ? 'enabled' : 'waiting' }, view.link('transition', index), ' ', view.prose(says))));
}

/**
 * How much is in use of each pool that some places need.
 * @param {View} view
 * @param {string} key
 * @param {number[]} places
 */
export function poolLines(view, key, places) {
  const { net } = view.trace;
  const needed = new Set(places.flatMap((place) => net.places[place].needs.map(({ resource }) => resource)));
  const used = needed.size > 0 ? view.trace.used(view.frame) : [];
  const pools = net.pools.map((pool, i) => ({ ...pool, used: used[i] })).filter(({ resource }) => needed.has(resource))
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  return view.some(key, pools, 12, ({ name, units, used }) =>
    html('p', { class: 'pool' }, html('b', {}, name), `: ${used}${units < 0 ? '' : ` of ${units}`} in use`));
}

/** @param {View} view */
function marking(view) {
  const { trace, frame } = view;
  const marked = trace.net.places.map((_, place) => ({ place, stays: trace.tokens(place, frame) })).filter(({ stays }) => stays.length > 0);
  if (marked.length === 0) return [html('p', { class: 'doc' }, 'No place holds a token.')];
  return view.some('marking', marked, 40, ({ place, stays }) => html('div', { class: 'holding' },
    html('h3', {}, view.link('place', place), ' ', html('span', {}, several(stays.length, 'token'))),
    tokenRows(view, `marking ${place}`, stays)));
}

/**
 * @param {View} view
 * @param {string} key
 * @param {number[]} stays
 */
export function tokenRows(view, key, stays) {
  return view.some(key, stays, 20, (stay) => html('div', { class: 'row' }, view.chip(stay), view.pairs(view.trace.chars(stay))));
}
