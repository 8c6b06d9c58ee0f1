/** All that runs inside the page under test. It is sent with each call, and leaves nothing in the document. */
export { locate } from './locate.ts';
export { aim, bringIntoView, choose, edit, fileInputOf, tapLanded } from './prepare.ts';
export { conceal, frames, landmarks, look, sensitiveValues, unconceal } from './screen.ts';
