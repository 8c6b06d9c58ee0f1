#!/usr/bin/env node
import { flushOutput } from './process.ts';
import { main } from './program.ts';

const code = await main(process.argv);
await flushOutput();
// A journey's own code or an in-process app may have left a handle open, so the process is ended outright.
process.exit(code);
