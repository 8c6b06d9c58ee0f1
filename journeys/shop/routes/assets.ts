import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { packageRoot } from '../../../shared/package.ts';
import type { Services } from '../services.ts';

const PUBLIC = join(packageRoot, 'journeys', 'shop', 'public');

export function assetRoutes({ hooks }: Services): Hono {
  return new Hono().get('/:file{[a-z]+\\.[a-z]+}', async (c) => {
    const file = c.req.param('file');
    const text = await readFile(join(PUBLIC, file), 'utf8').catch(() => undefined);
    if (text === undefined) return c.notFound();
    c.header('content-type', getMimeType(file) ?? 'application/yaml');
    return c.body(file === 'shop.js' ? text + hooks.pageScript : text);
  });
}
