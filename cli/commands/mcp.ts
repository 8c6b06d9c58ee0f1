import { once } from 'node:events';
import { serveOverStdio } from '../../hub/mcp/server.ts';
import { EXIT } from '../exit-codes.ts';
import { openLocalHub } from '../local-hub.ts';
import type { DataFlags, ProjectFlags } from '../options.ts';
import { aborted, interruption, reserveStdout } from '../process.ts';
import { projectOptions } from '../suite.ts';

export async function mcp(flags: ProjectFlags & DataFlags): Promise<number> {
  const signal = interruption();
  const output = reserveStdout();
  const local = await openLocalHub({ data: flags.data, project: projectOptions(flags) });
  const server = await serveOverStdio(local.services, output);
  await Promise.race([aborted(signal), once(process.stdin, 'end')]);
  await server.close();
  await local.close();
  return EXIT.passed;
}
