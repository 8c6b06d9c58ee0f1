/** Which typed values are secrets, and what each is called. */
import { unused } from '../../../shared/text.ts';
import { holdsCardNumber, namesSecret } from '../../../agents/drivers/page/sensitive.ts';
import type { Gesture } from '../../../agents/web/recorder/happening.ts';
import type { Variables } from '../../../hub/journey/variables.ts';
import { gestureOf, type Move } from './moves.ts';
import { snake } from './names.ts';

export interface Secret {
  name: string;
  value: string;
  /** No variable holds it yet. */
  isNew: boolean;
  /** It is only the same as a password, as `admin` often is. */
  isLookalike: boolean;
}

export function isSecret({ field, words, value }: Gesture): boolean {
  if (!field) return false;
  return field.secret === true || namesSecret(`${words} ${field.name ?? ''}`) || holdsCardNumber(String(value));
}

export function isPassword(gesture: Gesture): boolean {
  return isSecret(gesture) && kindOf(gesture) === 'PASSWORD';
}

function kindOf({ field, words, value }: Gesture): string {
  const about = snake(`${words} ${field?.name ?? ''} ${field?.autocomplete ?? ''}`);
  if (/(?:^|_)(?:cv[cv]|csc|security_code|card_code)(?:_|$)/.test(about)) return 'CARD_CODE';
  if (holdsCardNumber(String(value)) || /(?:^|_)(?:card|cc)_?n/.test(about)) return 'CARD_NUMBER';
  return /(?:^|_)pin(?:_|$)/.test(about) ? 'PIN' : 'PASSWORD';
}

/** The secret that each such gesture typed. A variable that holds the value already is used; none is given another. */
export function secretsOf(moves: Move[], system: string, variables: Variables): Map<Gesture, Secret> {
  const filled = moves
    .flatMap((move) => [gestureOf(move), ...move.dialogs.map(({ typed }) => typed)].flatMap((each) => each ?? []))
    .filter(({ field, value }) => field && value);
  const taken = new Set(Object.keys(variables));
  const secrets = new Map<Gesture, Secret>();
  const name = (gesture: Gesture, kind: string, isLookalike: boolean): void => {
    const value = String(gesture.value);
    const wanted = `${snake(system) || 'app'}_${kind}`.toUpperCase();
    const fits = (known: string): boolean =>
      known.startsWith(wanted) || (!isLookalike && /^(?=[A-Za-z_]\w*$).*(?:PASS|SECRET|CARD|CV[CV]|PIN)/i.test(known));
    const held = Object.keys(variables).find((known) => variables[known] === value && fits(known));
    const same = [...secrets.values()].find((other) => other.value === value && other.isLookalike === isLookalike);
    secrets.set(gesture, same ?? { name: held ?? unused(wanted, taken), value, isNew: !held, isLookalike });
  };
  for (const gesture of filled.filter(isSecret)) name(gesture, kindOf(gesture), false);
  const values = new Set([...secrets.values()].map(({ value }) => value));
  for (const gesture of filled)
    if (!secrets.has(gesture) && values.has(String(gesture.value)))
      name(gesture, snake(gesture.words) || 'value', true);
  return secrets;
}
