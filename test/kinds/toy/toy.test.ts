import { join } from 'node:path';
import { expect, it } from 'vitest';
import { registerKind } from '../../../activities/kind.js';
import { attemptDetail, renderReport, run } from '../../../clients/sdk/index.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { using } from '../../support/using.js';
import { toy } from './index.js';

registerKind(toy);

it.skipIf(lacksPrograms('temporal'))(
  'a new kind, once registered, is loaded, run, graded and reported',
  async () => {
    const variants = ['reference', 'echo'].map((agent) => ({ id: agent, agent }));
    const { dir, env } = await using(
      project({
        'words.yaml': ['level', 'tent', 'retrial'].map((word) => ({ id: word, word })),
        'suite.yaml': { cases: 'words.yaml', slips: 2, variants },
      }),
    );
    const report = await run(join(dir, 'suite.yaml'), { id: 'r', env });
    expect(report.variants.map(({ id, passes, scored }) => [id, passes, scored])).toEqual([
      ['reference', 3, 3],
      ['echo', 2, 3],
    ]);
    expect(report.analyses.toy).toEqual({ wrongLetters: 8 });
    expect(await renderReport(report, 'md')).toContain('8 letters were wrong.');
    expect(
      await attemptDetail({ runId: 'r', case: 'tent', variant: 'echo', attempt: 1 }, { env }),
    ).toMatchObject({
      kind: 'toy',
      task: 'tent',
      result: { findings: { wrongLetters: 2 } },
    });
  },
);
