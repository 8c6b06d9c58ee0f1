/** This process's connection to an inbox's keeper, which it starts if there is none. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { builtEntry } from '../../../shared/package.ts';
import { StepFailure } from '../../kit/failure.ts';
import { inboxAddress, keeperSocket, type Notice, type Request } from './protocol.ts';

/** Another keeper may have the port, and be about to open its socket or to end. */
const TRIES = 4;
const PAUSE_MS = 100;

const REASONS: Record<string, [reason: string, hint: string]> = {
  EADDRINUSE: [
    'another program has that port',
    'Stop it, or choose another port. If it is a Mailpit, read that with `mailpit: URL` in place of `inbox`.',
  ],
  EACCES: ['this user may not open that port', 'Choose a port above 1023.'],
};
const NOT_OURS = [
  'it is no address of this machine',
  '`inbox` is where Throughline listens: use 127.0.0.1, or 0.0.0.0 for senders on other machines.',
];

export class KeeperLink {
  readonly closed: Promise<unknown>;
  readonly #socket: Socket;
  readonly #waiting: ((isSynced: boolean) => void)[] = [];

  private constructor(socket: Socket, onNotice: (notice: Notice) => void) {
    this.#socket = socket;
    this.closed = new Promise((resolve) => socket.once('close', resolve));
    socket.once('close', () => this.#waiting.splice(0).forEach((answer) => answer(false)));
    createInterface({ input: socket })
      .on('line', (line) => {
        // A keeper that is killed may leave half a line.
        if (!line.endsWith('}')) return;
        const notice = JSON.parse(line) as Notice;
        if (notice.kind === 'synced') this.#waiting.shift()?.(true);
        else onNotice(notice);
      })
      .on('error', () => socket.destroy());
  }

  static async open(inbox: string, onNotice: (notice: Notice) => void): Promise<KeeperLink> {
    const address = inboxAddress(inbox);
    const path = keeperSocket(address);
    let said = '';
    for (let tries = 0; tries <= TRIES; tries++) {
      const socket = connect(path);
      const link = await once(socket, 'connect').then(
        () => new KeeperLink(socket, onNotice),
        () => undefined,
      );
      if (link && (await link.listen())) return link;
      if (tries < TRIES) said = await startKeeper(inbox, path);
      if (said === 'EADDRINUSE') await sleep(PAUSE_MS);
      else if (said !== 'listening') break;
    }
    const isForeign = /^(?:EADDRNOTAVAIL|ENOTFOUND|EAI_)/.test(said);
    const [reason, hint] = REASONS[said] ?? (isForeign ? NOT_OURS : [`its process ended (${said || 'unasked'})`]);
    throw new StepFailure('setup', `Throughline cannot listen on ${address.host}:${address.port}: ${reason}.`, {
      hint,
    });
  }

  /** Resolves once all that the keeper has taken so far has been passed on; to false if it has gone. */
  listen(): Promise<boolean> {
    if (!this.#socket.writable) return Promise.resolve(false);
    this.#ask('listen');
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  rest(): void {
    if (this.#socket.writable) this.#ask('rest');
  }

  async close(): Promise<void> {
    this.#socket.end();
    await this.closed;
  }

  #ask(request: Request): void {
    this.#socket.write(`${request}\n`);
  }
}

/** It is no child of this process's group: other shards may need it after this one has been stopped. */
async function startKeeper(inbox: string, path: string): Promise<string> {
  const keeper = spawn(process.execPath, [builtEntry('inbox-keeper'), inbox, path], {
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
    cwd: tmpdir(),
    env: {},
    windowsHide: true,
  });
  const lines = createInterface({ input: keeper.stdout });
  const [said = ''] = (await Promise.race([
    once(lines, 'line'),
    once(lines, 'close'),
    once(keeper, 'close').then(() => []),
  ])) as string[];
  keeper.stdout.destroy();
  keeper.unref();
  return said;
}
