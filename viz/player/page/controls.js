// The buttons, the scrubber and the keys.

import { byId, numeral } from './dom.js';

/** @import {App} from './app.js' */

/** @param {string} id */
function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {App} app */
export function connectControls(app) {
  const { playback, viewport } = app;
  const speed = /** @type {HTMLSelectElement} */ (byId('speed'));
  const help = /** @type {HTMLDialogElement} */ (byId('keys'));
  const shift = (/** @type {number} */ by) => {
    speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + by));
    playback.speed = Number(speed.value);
  };

  /** @type {[string, string[], () => void][]} a button's id, its keys and what they do */
  const commands = [
    ['first', ['Home'], () => playback.seek(0)],
    // A presenter's clicker sends the page keys.
    ['back', ['ArrowLeft', 'PageUp'], () => playback.step(-1)],
    ['play', [' ', 'k'], () => playback.toggle()],
    ['next', ['ArrowRight', 'PageDown'], () => playback.step(1)],
    ['last', ['End'], () => playback.seek(playback.last)],
    ['zoom-in', ['+', '='], () => viewport.zoom(1.4)],
    ['zoom-out', ['-'], () => viewport.zoom(1 / 1.4)],
    ['fit', ['0'], () => viewport.fit()],
    ['alone', ['f'], () => document.body.classList.toggle('alone')],
    ['theme', ['t'], switchTheme],
    ['enlarge', ['c'], () => (byId('enlarge').ariaPressed = String(document.body.classList.toggle('enlarged')))],
    ['link', [], copyLink],
    ['help', ['?'], () => help.showModal()],
    ['show-story', [], () => app.turnTo('story')],
    ['show-charts', [], () => app.turnTo('charts')],
    ['', ['['], () => shift(-1)],
    ['', [']'], () => shift(1)],
    ['', ['Escape'], () => app.choose(undefined)],
  ];
  for (const [id, , act] of commands) if (id) byId(id).onclick = act;
  addEventListener('keydown', (event) => {
    const act = commands.find(([, keys]) => keys.includes(event.key))?.[2];
    const typing = event.target === byId('step') || event.target === speed;
    if (!act || typing || help.open || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === ' ' && byKeyboard && document.activeElement?.matches('button, summary')) return;
    event.preventDefault();
    act();
  });
  // Space presses a button reached with Tab, but plays after a click on one.
  let byKeyboard = false;
  addEventListener('keydown', (event) => (byKeyboard ||= event.key === 'Tab'));
  addEventListener('pointerdown', () => (byKeyboard = false));

  help.onclick = () => help.close();
  speed.onchange = () => {
    shift(0);
    if (!byKeyboard) speed.blur();
  };
  shift(0);
  field('scrubber').oninput = () => playback.seek(field('scrubber').valueAsNumber);
  field('step').onchange = () => {
    const time = field('step').valueAsNumber;
    field('step').blur();
    playback.seek(Number.isNaN(time) ? playback.frame : (app.view?.trace.frameAt(time) ?? 0));
  };
}

/**
 * @param {import('./trace.js').Trace} trace
 * @param {import('./playback.js').Playback} playback
 */
export function showControls(trace, { frame, last, playing }) {
  const step = trace.step(frame);
  const end = numeral(trace.time(trace.step(last)));
  const scrubber = field('scrubber');
  scrubber.max = String(last);
  scrubber.valueAsNumber = frame;
  scrubber.ariaValueText = `step ${step}`;
  scrubber.style.setProperty('--done', `${(100 * frame) / Math.max(1, last)}%`);
  if (document.activeElement !== field('step')) field('step').value = numeral(trace.time(step));
  field('step').style.width = `${Math.max(end.length, trace.timed ? 7 : 1) + 2}ch`;
  field('step').title = `step ${step}`;
  byId('unit').textContent = trace.timed ? 'Time' : 'Step';
  byId('steps').textContent = `of ${end}`;
  byId('play').classList.toggle('playing', playing);
  byId('play').ariaLabel = playing ? 'Pause' : 'Play';
  for (const id of ['first', 'back']) byId(id).ariaDisabled = String(frame === 0);
  for (const id of ['next', 'last']) byId(id).ariaDisabled = String(frame === last);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
}

async function copyLink() {
  const toast = byId('toast');
  try {
    await navigator.clipboard.writeText(location.href);
    toast.textContent = 'Link to this step copied';
  } catch {
    toast.textContent = 'The address bar holds the link to this step';
  }
  toast.animate([{ opacity: 1 }, { opacity: 1, offset: 0.8 }, { opacity: 0 }], 2500);
}
