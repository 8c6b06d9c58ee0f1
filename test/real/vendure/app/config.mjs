import vendure from '@vendure/core';

/** Vendure as it comes, CORS default included, on SQLite and with its own dummy card handler. */
export function configOf({ port, database }) {
  return {
    apiOptions: { hostname: '127.0.0.1', port },
    authOptions: {
      tokenMethod: ['bearer', 'cookie'],
      superadminCredentials: { identifier: 'superadmin', password: process.env.VENDURE_PASSWORD },
    },
    dbConnectionOptions: { type: 'better-sqlite3', database, enableWAL: true },
    paymentOptions: { paymentMethodHandlers: [vendure.dummyPaymentHandler] },
    logger: new vendure.DefaultLogger({ level: vendure.LogLevel.Warn }),
    plugins: [],
  };
}
