import { describe, expect, it } from 'vitest';
import { createMobileAgent } from '../../../agents/mobile/agent.ts';
import { html } from '../../support/pages.ts';
import { behavesAsPageAgent } from '../drivers/page/behaviour.ts';

const { run, pass } = behavesAsPageAgent(createMobileAgent, 'the phone');

describe('on the phone alone', () => {
  it('has a small screen and real touches', async () => {
    await pass([
      { goto: html('<script>document.write(innerWidth, navigator.userAgent.includes("Android"))</script>') },
      { see: '412true' },
      { goto: '/gestures' },
      { doubleClick: { id: 'pad' } },
      { see: 'touch:true touch:true' },
    ]);
    expect((await run([{ hover: 'Pad' }])).error.kind).toBe('journey');
  });

  it('taps and types on a page that was not made for phones', async () => {
    const body = `<script>document.querySelector('[name=viewport]').content = 'width=980'</script>
      <input aria-label="Note"><button style="margin: 900px 0 0 800px" onclick="this.append('d')">Save</button>`;
    await pass([
      { goto: html(body) },
      { fill: { label: 'Note', value: 'Thanks 🎁' } },
      { tap: 'Save' },
      { see: 'Saved' },
      { see: { label: 'Note', value: 'Thanks 🎁' } },
    ]);
  });

  it('names the fix for a device that it does not know', async () => {
    const { error } = await run([{ goto: '/' }], { system: { device: 'Pixel 700' } });
    expect(error).toMatchObject({
      kind: 'journey',
      message: 'Chrome knows no device named "Pixel 700".',
      hint: expect.stringContaining('Set `device`'),
    });
  });
});
