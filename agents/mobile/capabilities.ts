import { type JsonObject, stringifyJson } from '../../shared/json.ts';

const STANDARD = new Set([
  'acceptInsecureCerts',
  'browserName',
  'browserVersion',
  'pageLoadStrategy',
  'platformName',
  'proxy',
  'strictFileInteractability',
  'timeouts',
  'unhandledPromptBehavior',
  'webSocketUrl',
]);

/** The config's capabilities as W3C wants them: `appium:` goes before each that is neither standard nor a vendor's. */
export function w3cCapabilities(written: JsonObject = {}): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(written).map(([name, value]) => [
      STANDARD.has(name) || name.includes(':') ? name : `appium:${name}`,
      // `platformVersion: 17.0` is a number to YAML, and text to every driver.
      name.endsWith('Version') && typeof value !== 'string' ? stringifyJson(value) : JSON.parse(stringifyJson(value)),
    ]),
  );
}
