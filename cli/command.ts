/** Bundled as `dist/command.cjs`. */
import { crashed, main } from './program.ts';
import { EXIT } from './terminal/exit-codes.ts';
import { flushOutput, guardOutput } from './terminal/process.ts';

async function exit(code: number): Promise<void> {
  const unwritten = await flushOutput();
  if (unwritten) console.error(`error: The output cannot be written: ${unwritten.message}`);
  // A journey's own code or an in-process app may have left a handle open, so the process is ended outright.
  process.exit(unwritten && code === EXIT.passed ? EXIT.inconclusive : code);
}

guardOutput();
// Node would print the exception as it is, secrets and all.
process.on('uncaughtException', (error) => void crashed(error).then(exit));
// Node would exit with 0, whatever the runs had come to.
process.once(
  'beforeExit',
  () => void crashed(new Error('It was waiting for something that cannot happen.')).then(exit),
);
void main(process.argv).then(exit);
