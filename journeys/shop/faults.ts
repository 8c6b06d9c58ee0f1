/** The faults that the demo shop can be started with. Kept apart from the shop, so that listing them loads nothing. */
export const PLANTED_FAULTS = {
  'slow-payment': 'The page gives up on a slow payment and shows an error, yet the charge goes through',
  'false-success': 'The payment API answers 500, yet the page says that the order is confirmed',
  'minor-units': 'The total is turned into cents twice, so the card is charged 100 times the price',
  'double-charge': 'A payment ends in a 503 after the charge, and the page retries without its idempotency key',
} as const;

/** With those that no run of the checkout meets, and that `resilience` has to provoke. */
export const ALL_FAULTS = {
  ...PLANTED_FAULTS,
  'check-then-act':
    'A payment by wallet is checked and then completed with no lock, so two calls at once both charge it',
} as const;

export type FaultName = keyof typeof ALL_FAULTS;
