/** All that is recorded of a browser context without being asked. The browser and the emulated phone both use it. */
import type { BrowserContext } from 'playwright';
import type { PageStep } from '../driver.ts';
import { PageClock } from './clock.ts';
import { consoleLine, pageError } from './console.ts';
import { Downloads } from './downloads.ts';
import { Frames } from './frames.ts';
import { Interception } from './interception.ts';
import { Notebook } from './notebook.ts';
import { SessionSync } from './session-sync.ts';
import type { Stubs } from './stubs.ts';
import { Traffic } from './traffic.ts';

export class Watch {
  readonly traffic: Traffic;
  readonly downloads: Downloads;
  readonly frames: Frames;
  readonly stubs: Stubs;
  readonly clock: PageClock;
  readonly #notebook = new Notebook();
  readonly #interception: Interception;
  readonly #session: SessionSync;

  constructor(context: BrowserContext) {
    const notebook = this.#notebook;
    this.#interception = new Interception(context);
    this.#session = new SessionSync(context, notebook);
    this.traffic = new Traffic(context, notebook, this.#interception);
    this.stubs = this.#interception.stubs;
    this.clock = new PageClock(context);
    this.downloads = new Downloads(context);
    this.frames = new Frames(context, notebook);
    context.on('console', (message) => {
      for (const line of consoleLine(message.type(), message.text(), message.location().url, Date.now()))
        notebook.write(line);
    });
    context.on('weberror', (thrown) => notebook.write(pageError(thrown.error(), thrown.page()?.url(), Date.now())));
  }

  async begin(step: PageStep): Promise<void> {
    this.#notebook.open(step);
    this.traffic.begin();
    await this.#session.apply(step);
    await this.#interception.apply(step);
  }

  async end(step: PageStep): Promise<void> {
    const { problem } = this.#notebook;
    this.#notebook.problem = undefined;
    this.#notebook.close();
    // A page that is on its way to another cannot be read; a moment later it can.
    step.keepSession(await this.#session.read(step).catch(() => this.#session.read(step)));
    if (problem) throw problem;
  }
}
