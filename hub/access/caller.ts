/** Who is asking, and what they may do. */
import { Refusal } from '../../shared/refusal.ts';

export interface Caller {
  /** The token's name, as runs record it. */
  name: string;
  scopes: readonly string[];
  /** A person's client. As an agent it takes only steps that need no system, and sees them masked. */
  guest?: boolean;
}

/** `agent` stands for any `agent:LAYER`. */
export type Scope = 'admin' | 'client' | 'approver' | 'telemetry' | 'agent' | `agent:${string}`;

export const SCOPE = /^(admin|client|approver|telemetry|agent:[\w-]+)$/;

/** Whoever has the hub's own token, or can reach a hub that needs none. */
export const OPERATOR: Caller = { name: 'operator', scopes: ['admin'] };

export function may({ scopes }: Caller, ...anyOf: Scope[]): boolean {
  const grants = (wanted: Scope) => (scope: string) =>
    scope === wanted || (wanted === 'agent' && scope.startsWith('agent:'));
  return scopes.includes('admin') || anyOf.some((wanted) => scopes.some(grants(wanted)));
}

export function demand(caller: Caller, ...anyOf: Scope[]): void {
  if (may(caller, ...anyOf)) return;
  throw new Refusal(
    'not-allowed',
    `This needs the scope ${anyOf.join(' or ')}; the token \`${caller.name}\` has ${caller.scopes.join(', ')}.`,
    'Ask for a token with that scope.',
  );
}
