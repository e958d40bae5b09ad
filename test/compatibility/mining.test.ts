import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { keys } from '../../adapters/store/keys.js';
import { readOutcomes, usageOf } from '../../kinds/triage/run/mine/stored.js';
import { project } from '../support/project.js';
import { using } from '../support/using.js';

it('counts the usage of a mining outcome from 0.1.0, which names no journal', async () => {
  const { dir, env } = await using(project());
  await execa('tar', [
    '-xzf',
    'test/compatibility/fixtures/0.1.0/store.tar.gz',
    '--no-same-owner',
    '-C',
    dir,
  ]);
  const services = await openServices({ ...env, RETRIAL_STORE: dir });
  const [job] = await services.store.folders('mining/jobs/');
  const { usage } = JSON.parse(readFileSync(join(dir, keys.miningOutcome(job, 0)), 'utf8'));

  const counted = await usageOf(services, await readOutcomes(services.store, job), undefined);
  expect(counted.calls).toBeGreaterThan(0);
  expect(counted).toMatchObject({ calls: usage.calls, input: usage.input, usd: usage.usd });
});
