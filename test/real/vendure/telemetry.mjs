// An extension of Vendure that turns on its own OpenTelemetry spans. It must also be loaded first, with `--import`.
import { createRequire } from 'node:module';

// From where Vendure is installed, which is beside the script that the process runs.
const require = createRequire(process.argv[1]);
const { NodeSDK } = require('@opentelemetry/sdk-node');
const { getSdkConfiguration } = require('@vendure/telemetry-plugin/preload');

new NodeSDK({ ...getSdkConfiguration({ config: { logRecordProcessors: [] } }), autoDetectResources: false }).start();

export function configure(config) {
  config.plugins.push(require('@vendure/telemetry-plugin').TelemetryPlugin.init({}));
}
