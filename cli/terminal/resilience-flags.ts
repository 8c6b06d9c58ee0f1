import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../shared/duration.ts';
import { FAULT_KINDS } from '../../shared/fault-kinds.ts';
import { choices, percentage, repeatable, wholeNumber } from './options.ts';

function duration(text: string): number {
  const ms = parseDuration(text);
  if (!ms) throw new InvalidArgumentError('Give a time with its unit, such as 30s or 5m.');
  return ms;
}

export function resilienceFlags(command: Command): Command {
  return command
    .option('--step <id>', "only this step's calls; may be repeated", repeatable)
    .option('--call <text>', 'only calls with this in their name, or through this proxy; may be repeated', repeatable)
    .addOption(choices('--fault <name>', 'only this fault', FAULT_KINDS))
    .option('--field <path>', 'the field to change or remove; by default the likeliest')
    .option('--input <name=value>', 'set an input; may be repeated', repeatable)
    .option('--case <number>', 'which of its cases; by default the first', wholeNumber(1, 1_000_000))
    .option(
      '--repeat <count>',
      'how often to make each trial; by default once, and a race 3 times',
      wholeNumber(1, 1000),
    )
    .option('--max-trials <count>', 'the most trials to make', wholeNumber(1, 100_000), 100)
    .addOption(
      new Option('--max-time <time>', 'start no trial after this long').argParser(duration).default(600_000, '10m'),
    )
    .option('--min-recovery <percent>', 'fail if fewer trials recover', percentage)
    .option('--max-unnoticed <count>', 'fail if more trials go unnoticed', wholeNumber(0, 100_000))
    .option('--max-detection <time>', 'fail if the median time to detect is longer', duration)
    .addOption(choices('--reporter <name>', 'the form', ['list', 'json', 'html']))
    .option('--out <dir>', 'the folder for report.html; by default `report` within --data')
    .option('--headed', 'show the browser');
}
