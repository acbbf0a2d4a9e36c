// The page that holds its own trace.

import { App } from './app.js';
import { byId } from './dom.js';

new App().open(byId('trace').textContent ?? '').catch((error) => {
  byId('status').textContent = `This page is damaged, or the browser is too old for it (${error.message}).`;
});
