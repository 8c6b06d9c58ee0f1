/** The inboxes that this process listens on. Each stays open between runs, so that a late sender is not turned away. */
import { parse as parseQuery } from 'node:querystring';
import { textOf, toJson } from '../../../shared/json.ts';
import type { Message } from '../../../shared/message.ts';
import { messageOf } from '../../../shared/text.ts';
import { packetOf } from '../../drivers/wire/packet.ts';
import type { Listener, Open } from '../source.ts';
import { KeeperLink } from './keeper-link.ts';
import { inboxAddress, type Notice } from './protocol.ts';

interface Inbox {
  link: Promise<KeeperLink>;
  /** Each with the path under which it takes webhooks. */
  listeners: Map<Listener, string>;
  /** Notices are decoded in the order in which they came. */
  decoded: Promise<void>;
}

const GONE = "the inbox's process has ended";

export class Inboxes {
  readonly #inboxes = new Map<string, Inbox>();

  readonly open: Open = async ({ settings }, listener) => {
    const address = textOf(settings.inbox ?? '');
    const inbox = this.#inboxAt(address);
    const link = await inbox.link;
    const catchUp = async (): Promise<void> => {
      if (!(await link.listen())) throw new Error(GONE);
      await inbox.decoded;
    };
    // What is still on its way came before this run.
    await catchUp();
    inbox.listeners.set(listener, new URL(address).pathname.replace(/\/?$/, '/'));
    const close = async (): Promise<void> => {
      if (inbox.listeners.delete(listener) && inbox.listeners.size === 0) link.rest();
    };
    return { catchUp, close };
  };

  async close(): Promise<void> {
    await Promise.allSettled([...this.#inboxes.values()].map(async ({ link }) => (await link).close()));
  }

  #inboxAt(address: string): Inbox {
    const key = JSON.stringify(inboxAddress(address));
    const known = this.#inboxes.get(key);
    if (known) return known;
    const take = (notice: Notice): void => {
      const listeners = new Map(inbox.listeners);
      inbox.decoded = inbox.decoded.then(() => passOn(notice, listeners));
    };
    const inbox: Inbox = { link: KeeperLink.open(address, take), listeners: new Map(), decoded: Promise.resolve() };
    const forget = (): void => {
      this.#inboxes.delete(key);
      for (const listener of inbox.listeners.keys()) listener.miss(GONE);
    };
    inbox.link.then(({ closed }) => closed).then(forget, forget);
    this.#inboxes.set(key, inbox);
    return inbox;
  }
}

async function passOn(notice: Notice, listeners: Inbox['listeners']): Promise<void> {
  if (listeners.size === 0) return;
  try {
    if (notice.kind === 'refused') throw new Error(notice.reason);
    const message = await messageIn(notice);
    for (const [listener, path] of listeners) {
      if (!message) listener.share();
      else if (notice.kind === 'mail' || `${textOf(message.topic ?? '')}/`.startsWith(path)) listener.hear(message);
    }
  } catch (error) {
    for (const listener of listeners.keys()) listener.miss(messageOf(error));
  }
}

async function messageIn(notice: Notice): Promise<Message | undefined> {
  if (!('bytes' in notice)) return undefined;
  const bytes = Buffer.from(notice.bytes, 'base64');
  if (notice.kind === 'mail') return (await import('../mail.ts')).mailOf(bytes, notice.recipients);
  const { method, url, headers } = notice;
  const [path = '', search] = url.split(/\?(.*)/s);
  const encoding = headers['content-encoding'];
  // A body that is not what its header says is a message all the same, and the journey may want to see that.
  const plain = encoding
    ? await (await import('../../drivers/wire/exchange.ts')).decompress(bytes, encoding).catch(() => bytes)
    : bytes;
  return { ...packetOf(path, plain, headers), method, query: toJson(parseQuery(search ?? '')) };
}
