import { describe, expect, test } from 'vitest';
import { fix } from '../adapters/suite-files/load.js';
import { act, answer, card, cardIn, grep, logs, refusal, worldFiles } from '../kinds/triage/support/world.js';
import { lacksPrograms } from '../support/programs.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';

const graders = [
  { command: ['sh', '-c', 'echo "{\\"scores\\": {\\"fixed\\": $(cat a.txt | grep -c right)}}"'] },
];

describe.skipIf(lacksPrograms('temporal', 'bwrap'))("a suite's own", () => {
  test('dimensions are scores and can fail a patch, and its graders see the patched files', async () => {
    const levels = (level, ...names) =>
      JSON.stringify(Object.fromEntries(names.map((name) => [name, { reason: 'So.', level }])));
    const judge = await using(
      scriptedModel(({ system }) => ({
        text: system.includes('docs: Explains itself')
          ? levels(1, 'docs', 'brevity')
          : levels(4, 'mechanism', 'tests', 'completeness'),
      })),
    );
    const p = await using(
      project({
        'case.yaml': { id: 'one', repo: 'repo', issue: 'It is wrong.', reference: 'fix.diff' },
        'fix.diff': fix,
        'repo/a.txt': 'wrong\n',
        'suite.yaml': {
          cases: 'case.yaml',
          graders,
          models: { judge: judge.spec() },
          judge: 'judge',
          rubric: { docs: { criterion: 'Explains itself', passMark: 2 }, brevity: 'Is short' },
          variants: ['reference', 'noop'].map((agent) => ({ id: agent, agent })),
        },
      }),
    );
    const rows = await p.rows((await p.json('run', 'suite.yaml')).runId);
    expect(
      Object.fromEntries(rows.map(({ variant, reason, scores }) => [variant, { reason, scores }])),
    ).toMatchObject({
      reference: { reason: 'docs is 1 and needs 2', scores: { docs: 1, brevity: 1, fixed: 1 } },
      noop: { scores: { docs: 0, brevity: 0, fixed: 0 } },
    });
  });

  test('verdicts are offered, read and counted', async () => {
    const said = {
      right: answer('Config Error', refusal),
      prose: 'Verdict: config error',
      wrong: answer('code_bug', refusal),
    };
    const model = await using(
      scriptedModel((request) => act(request, [grep('order=7')], said[cardIn(request)])),
    );
    const p = await using(
      project({
        ...worldFiles,
        'cards.yaml': Object.keys(said).map((id) => card(id, { expected_verdict: 'config error' })),
        'suite.yaml': {
          cases: 'cards.yaml',
          attempts: 1,
          graders,
          sources: { logs },
          verdicts: { config_error: 'a setting was wrong.' },
          models: { main: model.spec() },
          variants: [{ id: 'agent', model: 'main' }],
        },
      }),
    );
    const { variants, analyses } = await p.json('run', 'suite.yaml');
    expect(model.requests[0].messages[0].text).toMatch(
      /one of these verdicts:\n.*\n.*\n- config_error: a setting was wrong.\n- unknown/,
    );
    expect(variants[0]).toMatchObject({ passes: 1, scoreAttempts: { fixed: 3 } });
    expect(analyses.triage.variants[0]).toMatchObject({
      failures: { format: 1, wrong_verdict: 1 },
      confusion: { config_error: { config_error: 2, code_bug: 1 } },
    });
  });
});
