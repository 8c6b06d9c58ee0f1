/** Holds an inbox's port for as long as any process needs it. See `protocol.ts`. It prints a line once it has tried. */
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { MAX_MESSAGE_BYTES } from '../limits.ts';
import { inboxAddress, type Notice, type Request } from './protocol.ts';
import { mailServer, webhookServer } from './servers.ts';

/** The process that started it may have been killed before it could connect. */
const UNWANTED_MS = 10_000;
const MOST_UNREAD = 10 * MAX_MESSAGE_BYTES;

const [inbox = '', path = ''] = process.argv.slice(2);
const { protocol, host, port } = inboxAddress(inbox);
const connected = new Set<Socket>();
const listening = new Set<Socket>();

function tell(notice: Notice, to: Iterable<Socket> = listening): void {
  const line = `${JSON.stringify(notice)}\n`;
  for (const socket of to) {
    if (socket.writableLength > MOST_UNREAD) socket.destroy();
    else socket.write(line);
  }
}

function answer(socket: Socket, request: Request): void {
  if (request === 'rest') return void listening.delete(socket);
  if (listening.add(socket).size > 1) tell({ kind: 'company' });
  tell({ kind: 'synced' }, [socket]);
}

function endIfUnwanted(): void {
  if (connected.size > 0) return;
  keeper.close();
  server.close();
  process.exit();
}

// The last one's socket stays open until the port is free, so that it can wait for that.
const keeper = createServer({ allowHalfOpen: true }, (socket) => {
  const leave = (): void => {
    connected.delete(socket);
    listening.delete(socket);
    endIfUnwanted();
    socket.destroy();
  };
  connected.add(socket);
  socket.on('end', leave).on('close', leave);
  createInterface({ input: socket })
    .on('line', (line) => answer(socket, line as Request))
    .on('error', leave);
});

const server = protocol === 'smtp:' ? await mailServer(tell) : webhookServer(tell);
process.stdout.on('error', () => {});
try {
  // Whoever has the port is the keeper, so a socket that is there is a dead one's.
  await once(server.listen(port, host), 'listening');
  if (process.platform !== 'win32') rmSync(path, { force: true });
  await once(keeper.listen(path), 'listening');
  console.log('listening');
  setTimeout(endIfUnwanted, UNWANTED_MS);
} catch (error) {
  process.stdout.write(`${(error as NodeJS.ErrnoException).code}\n`, () => process.exit(1));
}
