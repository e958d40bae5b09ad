import { expect, it } from 'vitest';
import { cannotRun } from '../pipeline/scene.js';
import { lacksOnPath, lacksPrograms } from '../support/programs.js';
import { faultNames, stormBesideCalm } from './storm.js';

it.skipIf(cannotRun || lacksPrograms('weed') || lacksOnPath('unshare'))(
  'no workload loses anything to a killed worker, Temporal or S3, a frozen worker, a full disk and an unruly provider',
  { timeout: 1_800_000 },
  async () => {
    const { rows, flaws } = await stormBesideCalm({ attempts: 150, faultCount: faultNames.length, seed: 1 });
    expect([...flaws, ...rows.flatMap((row) => row.flaws)]).toEqual([]);
    expect(rows.map(({ name, attempts, conclusion }) => [name, attempts, conclusion])).toEqual([
      ['patches', 6, undefined],
      ['setups', 6, undefined],
      ['servers', 6, undefined],
      ['imports', 6, '6 cases, 0 left out'],
      ['forks', 7, '0 and 3 of 3 pass'],
      ['explanations', 18, 'finished, at step 2'],
      ['early-stops', 80, 'regression at look 2 of 5'],
      ['questions', 117, undefined],
    ]);
    for (const { struck } of rows) expect(struck.toSorted()).toEqual(faultNames.toSorted());
  },
);
