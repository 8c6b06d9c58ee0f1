import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type * as z from 'zod';

/** Ends the request with a message that is fit to show to the customer. */
export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { res: Response.json({ error: message }) });
}

export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await c.req.json().catch(() => refuse(400, 'The body must be JSON.')));
  if (parsed.success) return parsed.data;
  return refuse(
    400,
    parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '),
  );
}
