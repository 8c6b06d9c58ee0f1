// Its one argument is JSON: { port, database, extensions }. See startVendure for what an extension is.
import { AdminUiPlugin } from '@vendure/admin-ui-plugin';
import vendure from '@vendure/core';
import { configOf } from './config.mjs';

const options = JSON.parse(process.argv[2]);
const config = configOf(options);
// The stock sign-in page fetches its picture from Vendure's own site.
const adminUiConfig = { apiHost: 'auto', apiPort: 'auto', loginImageUrl: 'favicon.ico' };
config.plugins.push(AdminUiPlugin.init({ route: 'admin', port: options.port, adminUiConfig }));

const extensions = await Promise.all(options.extensions.map((file) => import(file)));
for (const extension of extensions) extension.configure?.(config, vendure);
await vendure.bootstrap(config, {
  onBeforeAppListen(app) {
    for (const extension of extensions) extension.attach?.(app, vendure);
  },
});
