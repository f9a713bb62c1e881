import { isLoopback, isLoopbackHost } from '@legato/platform/address';
import type { Log } from '@legato/platform/log';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { except } from 'hono/combine';
import { csrf } from 'hono/csrf';
import { secureHeaders } from 'hono/secure-headers';
import { guard, UPLOAD_PATH } from './access.ts';
import { addBulkRetry } from './actions/bulk-retry.ts';
import { addOutcome } from './actions/outcome.ts';
import { addRefund } from './actions/refund.ts';
import { addFulfilment } from './actions/fulfilment.ts';
import { addRepairs } from './actions/repairs.ts';
import { addCases } from './pages/cases.ts';
import { addDeadLetters } from './pages/dead-letters.ts';
import { addFinance } from './pages/finance.ts';
import { addGiftCards } from './pages/gift-cards.ts';
import { addImports } from './pages/imports.ts';
import { addOverview } from './pages/overview.ts';
import { addPayouts } from './pages/payouts.ts';
import { addPayments } from './pages/payments.ts';
import { problemPage } from './pages/problem.ts';
import { addProviders } from './pages/providers.ts';
import { addSession } from './pages/session.ts';
import { addSettlement } from './pages/settlement.ts';
import { addStuck } from './pages/stuck.ts';
import type { Settings } from './settings.ts';
import { ICON, SCRIPT } from './view/assets.ts';
import { STYLE } from './view/style.ts';
import { type App, refuse, type Scope } from './visit.ts';

const MAX_FORM_BYTES = 64 * 1024;
const SELF = ["'self'"];
const NONE = ["'none'"];

export function createApp(settings: Settings, log: Log): App {
  const app = new Hono<Scope>();
  const isLocal = isLoopback(settings.LEGATO_LISTEN) && !settings.LEGATO_BEHIND_PROXY && !settings.LEGATO_TLS_CERT;

  app.use(
    secureHeaders({
      contentSecurityPolicy: {
        defaultSrc: NONE,
        scriptSrc: SELF,
        styleSrc: SELF,
        imgSrc: SELF,
        connectSrc: SELF,
        formAction: SELF,
        baseUri: NONE,
        frameAncestors: NONE,
      },
      // With none at all, a browser would send `Origin: null` with our own forms.
      referrerPolicy: 'same-origin',
      strictTransportSecurity: !isLocal && 'max-age=15552000',
      xFrameOptions: 'DENY',
    }),
    (visit, next) => {
      visit.header('cache-control', 'no-store');
      // Against DNS rebinding, by which another site's name comes to mean this machine.
      if (isLocal && !isLoopbackHost(new URL(visit.req.url).hostname)) refuse(421, 'Use 127.0.0.1 or localhost.');
      return next();
    },
    csrf(),
    except(
      UPLOAD_PATH,
      bodyLimit({ maxSize: MAX_FORM_BYTES, onError: () => refuse(413, 'A form holds 64 KiB at most.') }),
    ),
  );

  app.get('/healthz', (visit) => visit.text('ok'));
  app.get('/console.css', (visit) => visit.body(STYLE, 200, { 'content-type': 'text/css; charset=utf-8' }));
  app.get('/console.js', (visit) => visit.body(SCRIPT, 200, { 'content-type': 'text/javascript; charset=utf-8' }));
  app.get('/icon.svg', (visit) => visit.body(ICON, 200, { 'content-type': 'image/svg+xml' }));

  guard(app, settings);
  const pages = [
    addOverview,
    addPayments,
    addSession,
    addStuck,
    addCases,
    addDeadLetters,
    addProviders,
    addSettlement,
    addImports,
  ];
  for (const add of [
    ...pages,
    addGiftCards,
    addFinance,
    addPayouts,
    addFulfilment,
    addRepairs,
    addOutcome,
    addRefund,
    addBulkRetry,
  ])
    add(app);
  app.all('*', () => refuse(404, 'There is no such page.'));
  app.onError((error, visit) => problemPage(app, visit, error, log));
  return app;
}
