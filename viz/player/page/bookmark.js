// Names what the reader has chosen, so that it can be found again in the run of an edited net.

/** @import {Trace} from './trace.js' */
/** @import {Choice} from './view.js' */

/** @typedef {{kind: Choice['kind'], name: string, token?: number, place?: string, char?: string}} Bookmark */

/**
 * @param {Trace} trace
 * @param {Choice} choice
 * @returns {Bookmark}
 */
export function bookmarkOf(trace, { kind, index }) {
  if (kind !== 'token') return { kind, name: trace.net[`${kind}s`][index].name };
  return { kind, name: trace.name(index), token: trace.data.stays.token[index], place: trace.net.places[trace.kind(index).place].name };
}

/**
 * Of the tokens with the name, this takes the one with the same number, or else one in the same place.
 * @param {Trace} trace
 * @param {Bookmark} mark
 * @returns {Choice | undefined}
 */
export function findBookmark(trace, { kind, name, token, place }) {
  let index = kind === 'token' ? -1 : trace.net[`${kind}s`].findIndex((part) => part.name === name);
  for (let stay = 0, best = 0; kind === 'token' && stay < trace.data.stays.kind.length; stay++) {
    if (trace.name(stay) !== name) continue;
    const likeness = 1 + 2 * Number(trace.data.stays.token[stay] === token) + Number(trace.net.places[trace.kind(stay).place].name === place);
    if (likeness > best) [index, best] = [stay, likeness];
  }
  return index < 0 ? undefined : { kind, index };
}
