import { expect, it } from 'vitest';
import { cannotRun, numbered } from '../pipeline/scene.js';
import { lacksOnPath, lacksPrograms } from '../support/programs.js';
import { modelLimit, storm } from './storm.js';
import { shouldPass } from './unruly-model.js';

it.skipIf(cannotRun || lacksPrograms('weed') || lacksOnPath('unshare')).each([
  ['patches', 24],
  ['questions', 120],
])(
  'a run of %s loses nothing to a killed worker, Temporal or S3, a frozen worker, a full disk and an unruly provider',
  { timeout: 600_000 },
  async (kind, attempts) => {
    const { outcomes, peak, ...found } = await storm({
      attempts,
      faultCount: 5,
      seed: 1,
      questions: kind === 'questions',
    });
    expect(found).toMatchObject({
      faults: 5,
      tokensUnaccountedFor: 0,
      errors: [],
      brokenTraces: [],
      repeatedThoughNotInFlight: [],
      workspacesLeft: [],
      processesLeft: [],
    });
    expect(outcomes).toEqual(
      Object.fromEntries(numbered(attempts).map((id) => [id, shouldPass(id) ? 'pass' : 'fail'])),
    );
    expect(peak).toBeLessThanOrEqual(modelLimit);
  },
);
