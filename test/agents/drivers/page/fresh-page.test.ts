import { EventEmitter } from 'node:events';
import { expect, it } from 'vitest';
import { freshPage } from '../../../../agents/drivers/page/fresh-page.ts';

// A real browser has to be killed within a few milliseconds to do this.
it('gives up on a page whose browser dies as it starts', async () => {
  const context = Object.assign(new EventEmitter(), {
    newPage: () => new Promise(() => setImmediate(() => context.emit('close'))),
  });
  await expect(freshPage({ newContext: async () => context }, {})).rejects.toThrow('Lost the browser');
});
