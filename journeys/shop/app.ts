import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { assetRoutes } from './routes/assets.ts';
import { mailRoutes } from './routes/mail.ts';
import { odataRoutes } from './routes/odata.ts';
import { pageRoutes } from './routes/pages.ts';
import { shoppingRoutes } from './routes/shopping.ts';
import { signInRoutes } from './routes/sign-in.ts';
import type { Services } from './services.ts';
import { noticePage } from './views/layout.ts';

const SELF = ["'self'"];

export function createApp(services: Services): Hono {
  return (
    new Hono()
      // Outermost, so that a fault can also take away what the next two add.
      .use(services.hooks.gateway)
      .use(
        secureHeaders({
          contentSecurityPolicy: { defaultSrc: SELF, baseUri: SELF, formAction: SELF, frameAncestors: SELF },
          permissionsPolicy: { camera: [], microphone: [], geolocation: [] },
        }),
      )
      .use(async (c, next) => {
        await next();
        c.header('cache-control', 'no-store');
      })
      .route('/api', signInRoutes(services))
      .route('/api', shoppingRoutes(services))
      .route('/mail', mailRoutes(services))
      .route('/sap/opu/odata/sap', odataRoutes(services))
      .route('/', pageRoutes(services))
      .route('/', assetRoutes(services))
      .notFound((c) =>
        c.req.path.startsWith('/api/')
          ? c.json({ error: 'There is no such endpoint.' }, 404)
          : c.html(noticePage('Page not found'), 404),
      )
      .onError((error, c) =>
        error instanceof HTTPException ? error.getResponse() : c.json({ error: 'Internal server error.' }, 500),
      )
  );
}
