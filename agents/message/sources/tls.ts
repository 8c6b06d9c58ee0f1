import type { ConnectionOptions } from 'node:tls';
import type { System } from '../../../shared/system.ts';
import { httpKeys } from '../../drivers/http/settings.ts';

/** A broker takes the same `tls` as a system that is reached over HTTP. */
export async function tlsOf({ settings, dir }: System): Promise<ConnectionOptions> {
  const tls = httpKeys.tls.parse(settings.tls);
  return tls ? (await import('../../drivers/http/connection.ts')).tlsOptions(tls, dir) : {};
}
