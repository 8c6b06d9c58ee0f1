import { expect, test } from 'vitest';
import { runJourneys, startForTest } from '../../support/journeys.ts';
import { freePort } from '../support/serve.ts';
import { startRedmine } from './redmine.ts';

test(
  'a notification is followed from the browser to the mail, and back through its link',
  { timeout: 600_000 },
  async () => {
    const smtpPort = await freePort();
    const { env } = await startForTest(startRedmine, { smtpPort });
    const [run] = await runJourneys('test/real/redmine/notification.journey.yaml', {
      config: 'test/real/redmine/throughline.config.yaml',
      env: { ...env, SMTP_PORT: smtpPort },
    });
    expect(run.outcome, run.summary).toBe('passed');
    expect(run.steps[0].messages).toContainEqual(expect.objectContaining({ to: ['developer@example.test'] }));
  },
);
