/** Seeing a web page through the probe, the same way in the browser and on the phone. */
import { readFileSync } from 'node:fs';
import { builtEntry } from '../../../shared/package.ts';
import type { Eyes, Landmark } from './driver.ts';
import type * as probe from './probe/probe.calls.ts';
import { joinFrames } from './snapshot.ts';

export type Probe = typeof probe;

const sources: Partial<Record<keyof Probe, string>> = {};

/** The body of a function that calls the probe with its own arguments. */
export function probeScript(name: keyof Probe): string {
  sources[name] ??= readFileSync(builtEntry(`probe/${name}`), 'utf8');
  return `${sources[name]}\nreturn probe.${name}(...arguments);`;
}

export interface PageAccess {
  testIdAttribute: string;
  /** Calls the probe in the main frame, then in each other frame that is shown. */
  everywhere<Name extends keyof Probe>(
    name: Name,
    ...args: Parameters<Probe[Name]>
  ): Promise<ReturnType<Probe[Name]>[]>;
  capture(): Promise<Uint8Array>;
}

/** A form that was refused comes back with one of these, as the same page. */
const FORM_REFUSALS = [400, 409, 422];

export function pageEyes(page: PageAccess): Eyes {
  // A page that is being replaced cannot be read; the next one can.
  const everywhere: PageAccess['everywhere'] = (name, ...args) =>
    page.everywhere(name, ...args).catch(() => page.everywhere(name, ...args));
  const landmarks = async (): Promise<Landmark[]> => (await everywhere('landmarks', page.testIdAttribute)).flat();
  return {
    landmarks,
    async emptiness() {
      const frames = await everywhere('standing');
      const { status = 0, failed } = frames[0] ?? {};
      if (status >= 400 && !FORM_REFUSALS.includes(status))
        return { reason: `the page had come with status ${status}`, errorPage: true };
      if (failed) return { reason: 'the browser was showing its own error page' };
      return frames.every(({ blank }) => blank) ? { reason: 'the page was blank' } : undefined;
    },
    async look(since) {
      const looks = await everywhere('look', since);
      return {
        ...looks[0],
        text: looks.flatMap(({ text }) => text || []).join('\n'),
        alerts: looks.flatMap(({ alerts }) => alerts),
      };
    },
    async read() {
      const frames = await everywhere('read');
      return { ...frames[0], text: frames.map(({ text }) => text).join('\n') };
    },
    snapshot: async (secrets) => joinFrames(await everywhere('snapshot', page.testIdAttribute, secrets)),
    matches: async (target, secrets) => (await everywhere('matchesOf', target, page.testIdAttribute, secrets))[0] ?? [],
    async screenshot(secrets) {
      await everywhere('conceal', secrets);
      try {
        return await page.capture();
      } finally {
        await everywhere('unconceal');
      }
    },
  };
}
