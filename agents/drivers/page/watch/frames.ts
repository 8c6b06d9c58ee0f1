/** What a page sends and gets over its own WebSockets. */
import type { BrowserContext, Page, WebSocket } from 'playwright';
import { briefMessage } from '../../../../shared/message-brief.ts';
import type { Message } from '../../../../shared/message.ts';
import { packetOf } from '../../wire/packet.ts';
import type { PageStep } from '../driver.ts';
import type { Notebook } from './notebook.ts';

/** A live page may get dozens a second. */
const MOST_FRAMES = 200;

export class Frames {
  readonly #notebook: Pick<Notebook, 'write'>;
  /** Undefined until a page has opened a socket. */
  #frames: Message[] | undefined;
  #count = 0;

  constructor(context: BrowserContext, notebook: Pick<Notebook, 'write'>) {
    this.#notebook = notebook;
    const follow = (page: Page): void => void page.on('websocket', (socket) => this.#follow(socket));
    context.on('page', follow).pages().forEach(follow);
  }

  /** Those since the last step ended. */
  take(step: Pick<PageStep, 'observe'>): Message[] | undefined {
    const dropped = this.#count - MOST_FRAMES;
    if (dropped > 0) step.observe({ kind: 'note', text: `${dropped} more WebSocket frames were left out.` });
    this.#count = 0;
    return this.#frames?.splice(0);
  }

  #follow(socket: WebSocket): void {
    const frames = (this.#frames ??= []);
    const topic = new URL(socket.url()).pathname;
    const note = (payload: string | Buffer, sent: boolean): void => {
      if (++this.#count > MOST_FRAMES) return;
      const { headers: _none, ...content } = briefMessage(packetOf(topic, Buffer.from(payload)));
      frames.push({ sent, ...content });
      this.#notebook.write({ kind: 'message', ...(sent && { sent }), content, at: Date.now() });
    };
    socket.on('framesent', ({ payload }) => note(payload, true));
    socket.on('framereceived', ({ payload }) => note(payload, false));
  }
}
