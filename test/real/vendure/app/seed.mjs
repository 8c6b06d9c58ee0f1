// Builds seed.sqlite: one country with its VAT, one carrier, one way to pay, and the products of products.csv.
import vendure from '@vendure/core';
import { populate } from '@vendure/core/cli/index.js';
import { configOf } from './config.mjs';

const config = configOf({ port: 0, database: 'seed.sqlite' });
Object.assign(config.dbConnectionOptions, { synchronize: true, enableWAL: false });

const shop = {
  defaultLanguage: 'en',
  defaultZone: 'Europe',
  countries: [{ code: 'FR', name: 'France', zone: 'Europe' }],
  taxRates: [{ name: 'Standard', percentage: 20 }],
  shippingMethods: [{ name: 'Parcel', price: 500 }],
  paymentMethods: [
    {
      name: 'Card',
      handler: { code: 'dummy-payment-handler', arguments: [{ name: 'automaticSettle', value: 'true' }] },
    },
  ],
  collections: [],
};

const app = await populate(() => vendure.bootstrap(config), shop, 'products.csv');
await app.close();
