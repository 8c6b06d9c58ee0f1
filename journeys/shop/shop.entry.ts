/** Serves the demo shop alone. Standard output is the shop's environment, in the form of a `.env` file. */
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { packageRoot } from '../../shared/package.ts';
import { ALL_FAULTS } from './faults.ts';
import { type ShopOptions, startShop } from './shop.ts';

const command = new Command('shop')
  .description('Serve the demo shop on loopback.')
  .option('--port <number>', 'the port; 0 takes a free one', Number, 4170)
  .option('--dir <folder>', 'where the database goes', join(packageRoot, 'journeys', '.throughline'))
  .addOption(new Option('--fault <name>', 'plant a fault').choices(Object.keys(ALL_FAULTS)))
  .option('--no-idempotency-keys', 'let the page pay without an idempotency key')
  .addOption(
    new Option('--smtp <url>', 'send receipts to this mail server, such as smtp://127.0.0.1:2525').env('SHOP_SMTP'),
  )
  .option('--webhooks <url>', "where the payment provider reaches the shop, such as a proxy's address")
  .parse();

const shop = await startShop(command.opts<ShopOptions>()).catch((error: Error) =>
  command.error(`The shop could not start: ${error.message}`),
);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void shop.close());
console.log(
  Object.entries(shop.env)
    .map(([name, value]) => `${name}=${value}`)
    .join('\n'),
);
console.error(`The shop is open at ${shop.url}. Ctrl-C closes it.`);
