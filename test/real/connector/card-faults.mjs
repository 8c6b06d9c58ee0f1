// An extension of Vendure whose card handler goes wrong as the file CARD_FAULT says, so that one start serves many runs.
import { readFileSync } from 'node:fs';

const FAULTS = {
  crash() {
    throw new Error('The acquirer closed the connection');
  },
  decline: (amount) => ({ amount, state: 'Declined', errorMessage: 'Do not honour', metadata: {} }),
};

export function configure(config) {
  const [handler] = config.paymentOptions.paymentMethodHandlers;
  const healthy = handler.createPaymentFn;
  handler.createPaymentFn = (context, order, amount, ...rest) =>
    FAULTS[readFileSync(process.env.CARD_FAULT, 'utf8')]?.(amount) ?? healthy(context, order, amount, ...rest);
}
