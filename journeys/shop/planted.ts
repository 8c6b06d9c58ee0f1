/** What each fault in faults.ts does to the shop. */
import { setTimeout as sleep } from 'node:timers/promises';
import { ALL_FAULTS, type FaultName } from './faults.ts';
import { type Fault, WITHOUT_KEYS } from './hooks.ts';

const PLANTED: Record<FaultName, Fault> = {
  'slow-payment': ({ authorize }) => ({
    authorize: (card) => sleep(4000, card, { ref: false }).then(authorize),
  }),

  'false-success': () => ({
    authorize: () => Promise.reject(new Error('The bank closed the connection')),
    pageScript: 'hooks.isPaid = () => true;',
  }),

  'minor-units': () => ({
    charge: (charge) => ({ ...charge, cents: charge.cents * 100 }),
  }),

  'double-charge': () => {
    const paidCarts = new Set<string>();
    return {
      async gateway(c, next) {
        await next();
        if (c.req.path !== '/api/pay' || !c.res.ok) return;
        const { cart } = await c.req.json<{ cart: string }>();
        if (!paidCarts.has(cart)) c.res = c.json({ error: 'The service is unavailable. Try again.' }, 503);
        paidCarts.add(cart);
      },
      pageScript: WITHOUT_KEYS,
    };
  },

  'check-then-act': () => ({
    locked: (_name, work) => work(),
  }),
};

export function faultNamed(name: string): Fault {
  if (Object.hasOwn(PLANTED, name)) return PLANTED[name as FaultName];
  throw new Error(`The shop has no fault named "${name}". Choose one of: ${Object.keys(ALL_FAULTS).join(', ')}.`);
}
