// Turns the packed text in a page back into a trace's data.

/** @import {Data} from './format.js' */

const VERSION = 2;

/**
 * @param {string} packed gzip in base 64
 * @returns {Promise<Data>}
 */
export async function unpack(packed) {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  /** @type {Data} */
  const data = await new Response(stream).json();
  if (data.version !== VERSION) throw new Error(`this page reads traces of version ${VERSION}, not ${data.version}`);
  fillLists(data);
  for (const table of [data.frames, data.stays, data.firings, data.routes, data.plots]) {
    for (const column of Object.values(table).filter((column) => column !== data.frames.time && column !== data.stays.until)) {
      for (let i = 1; i < column.length; i++) column[i] += column[i - 1];
    }
  }
  return data;
}

/** @param {any} node */
function fillLists(node) {
  if (Array.isArray(node) && typeof node[0] === 'number') return;
  for (const key of Object.keys(node)) {
    node[key] ??= [];
    if (typeof node[key] === 'object' && key !== 'values' && key !== 'charts') fillLists(node[key]);
  }
}
