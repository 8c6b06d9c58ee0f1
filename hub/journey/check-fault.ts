import { isRace } from '../../shared/fault-kinds.ts';
import type { Fault } from '../../shared/fault.ts';
import { suggest } from '../../shared/text.ts';
import type { Surroundings } from './compilation.ts';
import { refuseConfined } from './confine.ts';
import type { SourcePart } from './source.ts';

/** What the schema of a step's `fault` cannot say. */
export function checkFault(part: SourcePart, fault: Fault, around: Surroundings): void {
  const { kind, field, body } = fault;
  checkProxy(part.at('proxy'), fault.proxy, around);
  checkRace(part, fault, around);
  // A secret with one character changed would get past masking.
  if (around.confined && kind === 'field-changed')
    refuseConfined(part, 'change a field of an answer', 'Use field-missing or stale.');
  if (kind.startsWith('field-') && field === undefined)
    part.error('bad-fault', `The fault ${kind} needs a \`field\`.`, `Write it as { kind: ${kind}, field: total }.`);
  if (kind === 'stale' && body === undefined)
    part.error('bad-fault', 'The fault stale needs the earlier answer.', 'Give it as `body`.');
}

function checkProxy(part: SourcePart, proxy: string | undefined, around: Surroundings): void {
  const proxies = Object.keys(around.compilation.config.proxies);
  if (proxy !== undefined && around.confined)
    refuseConfined(part, 'break a call between services', "Pin the fault on one of the step's own calls.");
  else if (proxy !== undefined && !proxies.includes(proxy))
    part.error('unknown-proxy', `There is no proxy \`${proxy}\`.`, suggest(proxy, proxies));
}

function checkRace(
  part: SourcePart,
  { kind, proxy, with: other, release, refusal, for: held }: Fault,
  around: Surroundings,
): void {
  const bad = (at: SourcePart, message: string, fix: string): void => at.error('bad-fault', message, fix);
  checkProxy(part.at('with', 'proxy'), other?.proxy, around);
  if (release !== undefined && !isRace(kind))
    bad(part.at('release'), `The fault ${kind} is no race, so it releases nothing.`, 'Remove `release`.');
  if (refusal !== undefined && !isRace(kind))
    bad(part.at('refusal'), `The fault ${kind} is no race, so it has no loser to refuse.`, 'Remove `refusal`.');
  if (other && kind !== 'reordered')
    bad(part.at('with'), `The fault ${kind} takes no second call.`, 'Remove `with`, or use reordered.');
  else if (!other && kind === 'reordered')
    bad(part, 'The fault reordered needs the other call.', 'Give it as `with: { proxy: NAME, call: POST /path }`.');
  else if (other && other.proxy === undefined && proxy !== undefined)
    bad(part.at('with'), "Only the fault's own `call` may be the step's.", 'Exchange the two calls.');
  if (held === 0 && (kind === 'rivals' || kind === 'reordered'))
    bad(part.at('for'), 'A call that is held for no time cannot meet the other.', 'Remove `for`, or raise it.');
  if (kind !== 'rivals') return;
  if (around.confined) refuseConfined(part, 'start a second run', 'Use simultaneous.');
  else if (proxy !== undefined)
    bad(
      part.at('proxy'),
      'Rivals meet at a call of their own, not at a proxy.',
      'Remove `proxy`, or use simultaneous.',
    );
}
