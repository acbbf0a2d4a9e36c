// The page of `gnrun serve`. It follows the server's state, and puts questions to the reader.
//
// GET state?after=R answers once the revision is other than R. POST answer takes {revision, truth},
// and POST forget takes {revision, step}: the answers from that step on are asked for again.

import { App } from './app.js';
import { byId, diagnostics, fill, html } from './dom.js';

/**
 * @typedef {object} State
 * @property {string} revision
 * @property {boolean} running
 * @property {string} trace empty while running, and if the file has errors
 * @property {string} error
 * @property {string} question
 * @property {number} step of the question
 * @property {number[]} answered the steps in which questions were answered, in order
 */

const app = new App();

/** @type {State | undefined} */
let state;

/** Whether the next trace follows from an answer, and so should be played on. */
let answering = false;

/**
 * @param {'answer' | 'forget'} path
 * @param {object} body
 */
function send(path, body) {
  answering = path === 'answer';
  fetch(path, { method: 'POST', body: JSON.stringify({ revision: state?.revision, ...body }) }).catch(() => {});
}

function asking() {
  return Boolean(state?.question) && app.playback.frame === app.playback.last;
}

/** @param {boolean} truth */
function answer(truth) {
  if (!state || !asking()) return;
  state.question = ''; // a second click is not an answer to the next one
  send('answer', { truth });
}

function showQuestion() {
  const { view } = app;
  if (!state || !view) return;
  const step = view.trace.step(view.frame);
  const redo = state.answered.find((s) => s > step) ?? (asking() || view.frame === view.trace.last ? state.answered.at(-1) : undefined);
  fill(byId('prompt'), (state.question !== '' || redo !== undefined) && html('section', { class: 'card question' },
    asking() && [
      html('h2', {}, `Step ${state.step} needs an answer`),
      html('p', {}, view.prose(state.question)),
      html('button', { class: 'answer', click: () => answer(true) }, 'Yes ', html('kbd', {}, 'Y')),
      html('button', { class: 'answer', click: () => answer(false) }, 'No ', html('kbd', {}, 'N')),
    ],
    state.question && !asking() && html('button', { class: 'more', click: () => app.playback.seek(view.trace.last) }, `A question waits at step ${state.step}`),
    redo !== undefined && html('button', { class: 'more redo', click: () => send('forget', { step: redo }) }, `Answer again from step ${redo}`)));
}

/** @param {State} next */
async function accept(next) {
  byId('live').textContent = next.running ? 'running…' : 'live';
  if (next.running) return;
  state = next;
  fill(byId('errors'), next.error && html('section', { class: 'card outcome failed' },
    html('h2', {}, 'The net cannot run'), diagnostics(next.error), html('p', { class: 'doc' }, 'Save the file again, and this page will follow.')));
  byId('status').textContent = '';
  if (next.trace) await app.open(next.trace);
  if (answering && app.playback.frame < app.playback.last) app.playback.play();
  answering = false;
  showQuestion();
}

async function followServer() {
  for (let revision = ''; ; ) {
    try {
      /** @type {State} */
      const next = await (await fetch(`state?after=${revision}`)).json();
      revision = next.revision;
      await accept(next);
    } catch {
      byId('live').textContent = 'the server has stopped';
      revision = '';
      await new Promise((resume) => setTimeout(resume, 2000));
    }
  }
}

app.onframe = () => {
  showQuestion();
  if (asking()) app.turnTo('story');
};
addEventListener('keydown', (event) => {
  if ((event.key === 'y' || event.key === 'n') && !event.ctrlKey && !event.metaKey) answer(event.key === 'y');
});
followServer();
