/** All that runs inside the page under test. It is sent with each call, and leaves nothing in the document. */
export { lastingTarget, matchesOf } from './lasting.ts';
export { locate } from './locate.ts';
export { aim, areaOf, bringIntoView, choose, edit, fileInputOf, tapLanded } from './prepare.ts';
export { read } from './read.ts';
export { conceal, landmarks, look, standing, unconceal } from './screen.ts';
export { snapshot } from './snapshot.ts';
