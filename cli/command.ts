/** Bundled as `dist/command.cjs`. */
import { flushOutput } from './process.ts';
import { main } from './program.ts';

void main(process.argv).then(async (code) => {
  await flushOutput();
  // A journey's own code or an in-process app may have left a handle open, so the process is ended outright.
  process.exit(code);
});
