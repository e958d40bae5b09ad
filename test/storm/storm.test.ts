import { expect, it } from 'vitest';
import { cannotRun, numbered } from '../pipeline/scene.js';
import { lacksOnPath, lacksPrograms } from '../support/programs.js';
import { modelLimit, storm } from './storm.js';
import { shouldPass } from './unruly-model.js';

it.skipIf(cannotRun || lacksPrograms('weed') || lacksOnPath('unshare'))(
  'a run loses nothing to a killed worker, Temporal or S3, a frozen worker, a full disk and an unruly provider',
  { timeout: 600_000 },
  async () => {
    const { outcomes, peak, ...found } = await storm({ attempts: 24, faultCount: 5, seed: 1 });
    expect(found).toMatchObject({
      faults: 5,
      errors: [],
      brokenTraces: [],
      repeatedThoughNotInFlight: [],
      workspacesLeft: [],
      processesLeft: [],
    });
    expect(outcomes).toEqual(
      Object.fromEntries(numbered(24).map((id) => [id, shouldPass(id) ? 'pass' : 'fail'])),
    );
    expect(peak).toBeLessThanOrEqual(modelLimit);
  },
);
