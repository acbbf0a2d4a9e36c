// The page of `gnrun serve`. It follows the server's state, and puts questions to the reader.
//
// GET state?after=R&edition=E answers once the revision is other than R, and leaves out the trace of
// edition E. POST answer takes {revision, truth}, and POST forget takes {revision, step}: the answers
// from that step on are asked for again.

import { App, linkedPosition } from './app.js';
import { byId, diagnostics, fill, html } from './dom.js';

/**
 * @typedef {object} State
 * @property {string} revision
 * @property {boolean} running
 * @property {string} trace while running, the steps so far; empty if the file has errors
 * @property {string} edition changes when the trace does
 * @property {number} holds while running, the last step of the trace
 * @property {string} error why there is no run
 * @property {string} failure the error that ended the run
 * @property {string} question
 * @property {number} step of the question, or that the run has reached
 * @property {number[]} answered the steps in which questions were answered, in order
 */

/** Two clicks within this many milliseconds are a double click. */
const DOUBLE_CLICK = 500;

const app = new App();
const notices = html('div', { id: 'notices', role: 'alert' });

/** @type {State | undefined} the last finished run, unless a reply to it has been sent */
let state;

/** The edition of the trace that is shown. */
let edition = '';

/** The reader's step, and the frame that stood in for it in a trace that may have been too short. */
const bookmark = { position: linkedPosition(), frame: 0 };

/** Whether the next trace follows from an answer, and so should be played on. */
let answering = false;

/** Whether the buttons wait for a double click to pass, so that it does not answer the next question too. */
let resting = false;

/** What the prompt shows. It is rebuilt only when this changes, or a click during play would be lost. */
let prompted = '';

/**
 * @param {'answer' | 'forget'} path
 * @param {object} body
 */
function send(path, body) {
  if (!state) return;
  answering = path === 'answer';
  fetch(path, { method: 'POST', body: JSON.stringify({ revision: state.revision, ...body }) }).catch(() => {});
  state = undefined;
}

function asking() {
  return Boolean(state?.question) && app.playback.frame === app.playback.last;
}

/** @param {boolean} truth */
function answer(truth) {
  if (asking()) send('answer', { truth });
}

/**
 * @param {string} kind
 * @param {() => void} act
 * @param {...(Node | string)} label
 */
function promptButton(kind, act, ...label) {
  const click = (/** @type {MouseEvent} */ event) => {
    if (event.detail > 1) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      for (const button of byId('prompt').querySelectorAll('button')) button.disabled = false;
    }, DOUBLE_CLICK);
    act();
  };
  return html('button', { class: kind, disabled: resting, click }, ...label);
}

function showQuestion() {
  const { view } = app;
  if (!state || !view) return;
  const step = view.trace.step(view.frame);
  const redo = state.answered.find((s) => s > step) ?? (view.frame === view.trace.last ? state.answered.at(-1) : undefined);
  const key = `${state.revision} ${asking()} ${redo}`;
  if (key === prompted) return;
  prompted = key;
  fill(byId('prompt'), (state.question !== '' || redo !== undefined) && html('section', { class: 'card question' },
    asking() && [
      html('h2', {}, `Step ${state.step} needs an answer`),
      html('p', {}, view.prose(state.question)),
      promptButton('answer', () => answer(true), 'Yes ', html('kbd', {}, 'Y')),
      promptButton('answer', () => answer(false), 'No ', html('kbd', {}, 'N')),
    ],
    state.question && !asking() && promptButton('more', () => app.playback.seek(view.trace.last), `A question waits at step ${state.step}`),
    redo !== undefined && promptButton('more redo', () => send('forget', { step: redo }), `Answer again from step ${redo}`)));
  if (asking()) app.turnTo('story');
}

function withdrawQuestion() {
  state = undefined;
  prompted = '';
  fill(byId('prompt'));
}

/** The step that the reader last chose, which a failed or unfinished run may not have reached. */
function readersPosition() {
  const { view, playback } = app;
  return view && playback.frame !== bookmark.frame ? view.trace.position(playback.frame) : bookmark.position;
}

/** @param {State} next */
async function showTrace(next) {
  const { playing } = app.playback;
  const position = readersPosition();
  await app.open(next.trace);
  edition = next.edition;
  app.playback.seek(app.view?.trace.frameOf(...position) ?? 0);
  Object.assign(bookmark, { position, frame: app.playback.frame });
  if ((playing || answering) && app.playback.frame < app.playback.last) app.playback.play();
}

/**
 * @param {string} title
 * @param {...(Node | string)} content
 */
function notice(title, ...content) {
  return html('section', { class: 'card outcome failed' }, html('h2', {}, title), ...content);
}

/** @param {State} next */
async function showProgress(next) {
  const progress = next.step > 0 ? `running, at step ${next.step.toLocaleString('en')}…` : 'running…';
  byId('live').textContent = progress;
  byId('status').textContent = `The net is ${progress}`;
  if (next.step > 0 || next.trace) withdrawQuestion();
  if (!next.trace) return;
  fill(byId('errors'));
  fill(notices);
  // The earlier run stays in view until this one has come as far as the reader.
  if (!app.view || next.holds >= readersPosition()[0] || app.playback.frame === 0) await showTrace(next);
}

/** @param {State} next */
async function showOutcome(next) {
  if (next.trace) await showTrace(next);
  answering = false;
  byId('live').textContent = 'live';
  byId('status').textContent = '';
  const remedy = html('p', { class: 'doc' }, 'Save the file again, and this page will follow.');
  fill(byId('errors'), next.error && notice('The net cannot run', diagnostics(next.error), remedy));
  fill(notices, next.failure && notice('The run failed', diagnostics(next.failure)));
  state = next;
  showQuestion();
}

function showStopped() {
  if (document.body.classList.contains('stopped')) return;
  document.body.classList.add('stopped');
  withdrawQuestion();
  byId('live').textContent = 'stopped';
  byId('status').textContent = '';
  fill(notices, notice('The server has stopped',
    html('p', {}, 'This page no longer follows your files. To go on, run ', html('code', {}, 'gnrun serve'), ' again with ', html('code', {}, `--port ${location.port}`), '.')));
}

async function followServer() {
  for (let revision = ''; ; ) {
    /** @type {State | undefined} */
    const next = await fetch(`state?after=${revision}&edition=${edition}`).then((response) => response.json()).catch(() => undefined);
    revision = next?.revision ?? '';
    if (!next) {
      showStopped();
      await new Promise((resume) => setTimeout(resume, 1000));
      continue;
    }
    if (document.body.classList.contains('stopped')) fill(notices);
    document.body.classList.remove('stopped');
    await (next.running ? showProgress(next) : showOutcome(next))
      .catch((error) => fill(notices, notice('This run cannot be shown', html('p', {}, `${error.message}. Reload the page.`))));
  }
}

byId('errors').before(notices);
byId('status').textContent = 'The net is running…';
app.onframe = showQuestion;
addEventListener('keydown', (event) => {
  const key = event.key.toLowerCase();
  if ((key === 'y' || key === 'n') && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) answer(key === 'y');
});
followServer();
