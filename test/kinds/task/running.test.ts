import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { serve } from '../../../clients/api/serve.js';
import { graderInput } from '../../../domain/runs/grader-messages.js';
import { expectUsable, follow, lacksBrowser, see, useBrowser } from '../../clients/web/browser.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { using } from '../../support/using.js';

const byCase = (rows, read) => Object.fromEntries(rows.map((row) => [row.case, read(row)]));

describe.skipIf(lacksPrograms('temporal'))('a question', () => {
  test('is one model call with just its prompt, and a judge is asked only while it can decide', async () => {
    const verdicts = { polite: '{"reason": "It says please.", "meets": true}', garbled: 'Hmm' };
    const judge = await using(
      scriptedModel(({ messages }) => ({ text: verdicts[/"criterion": "(\w+)"/.exec(messages[0].text)[1]] })),
    );
    const model = await using(scriptedModel(() => ({ text: 'Lima, please' })));
    const task = (id, ...checks) => ({ id, prompt: 'Capital?', expect: checks });
    const p = await using(
      project({
        'tasks.yaml': [
          task('right', { contains: 'Lima' }, { judge: 'polite' }),
          task('wrong', { judge: 'polite' }, { contains: 'Quito' }),
          task('open', { judge: 'garbled' }),
        ],
        // No such sandbox can start here, so the run shows that none is needed.
        'suite.yaml': {
          cases: 'tasks.yaml',
          sandbox: { engine: 'podman', image: 'localhost/absent' },
          models: { main: model.spec(), judge: judge.spec() },
          judge: 'judge',
          variants: [{ id: 'agent', model: 'main' }],
        },
      }),
    );
    const rows = await p.rows((await p.json('run', 'suite.yaml')).runId);
    expect(byCase(rows, (row) => [row.outcome, row.reason, row.judge.calls])).toEqual({
      right: ['pass', 'every check holds', 1],
      wrong: ['fail', 'not met: contains "Quito"', 0],
      open: ['unscored', 'no judge gave a valid verdict', 3],
    });
    expect(model.requests.map(({ system, messages, tools }) => ({ system, messages, tools }))).toEqual(
      Array(3).fill({ system: '', messages: [{ role: 'user', text: 'Capital?' }], tools: [] }),
    );
  });
});

describe.skipIf(lacksPrograms('temporal', 'bwrap'))('a grader program', () => {
  const grade = (worth) => `#!/bin/sh
. "$(dirname "$0")/worth.sh"
grep -q '"answer":"Tidied"' || exit 1
echo checking
if [ "$(cat new/a.txt)" = kept ] && [ ! -e old ] && [ -d empty ] && [ "$(stat -c %a key)" = 600 ]
then echo "{\\"pass\\": true, \\"scores\\": {\\"tidy\\": ${worth}}}"
else echo '{"pass": false, "scores": {"tidy": 0}, "reason": "old is still there"}'; fi
`;
  const commands = {
    good: 'mv old new && mkdir empty && (umask 77; touch key)',
    bad: 'cat ../*/grade.sh; true',
  };
  const visit = useBrowser();
  let p;
  let model;
  beforeAll(async () => {
    model = await scriptedModel(({ turn, system }) =>
      turn === 0
        ? { toolCalls: [{ name: 'shell', input: { command: commands[system.split('\n').at(-1)] } }] }
        : { text: 'Tidied' },
    );
    const check = { command: ['./grade.sh'], files: ['worth.sh'] };
    p = await project({
      'cases/tidy.yaml': {
        id: 'tidy',
        prompt: 'Tidy up',
        files: 'start',
        solution: commands.good,
        reference: 'Tidied',
        expect: check,
      },
      'cases/start/old/a.txt': 'kept',
      'cases/grade.sh': grade('$worth').replaceAll('\n', '\r\n'),
      'cases/worth.sh': 'worth=0.8',
      'echo.sh': '#!/bin/sh\ncat >&2\necho \'{"pass": false, "scores": {"style": 3}}\'',
      'suite.yaml': {
        cases: 'cases',
        graders: [{ command: ['./echo.sh'] }],
        models: { main: model.spec() },
        variants: [
          ...['good', 'bad'].map((id) => ({ id, model: 'main', instructions: id })),
          { id: 'known', agent: 'reference' },
        ],
      },
    });
    await p.json('run', 'suite.yaml', '--id', 'first');
  });
  afterAll(() => Promise.all([p?.close(), model?.close()]));
  const graded = async (runId) =>
    Object.fromEntries((await p.rows(runId)).map((row) => [row.variant, [row.outcome, row.scores]]));

  test("sees the workspace that the agent left, and the suite's only add scores", async () => {
    expect(await graded('first')).toEqual({
      good: ['pass', { tidy: 0.8, style: 3 }],
      bad: ['fail', { tidy: 0, style: 3 }],
      known: ['pass', { tidy: 0.8, style: 3 }],
    });
    expect(JSON.stringify(model.requests)).not.toContain('checking');
  });

  test('reads what the published schema says', async () => {
    const { text } = (await p.trace('first', 'tidy', 'good')).find(
      ({ source }) => source === 'grader ./echo.sh stderr',
    );
    const input = graderInput.parse(JSON.parse(text));
    expect(input).toMatchObject({
      case: { id: 'tidy', prompt: 'Tidy up', reference: 'Tidied' },
      answer: 'Tidied',
    });
    expect(input.trace.map(({ type }) => type).slice(-3)).toEqual(['tool_result', 'model_call', 'finished']);
  });

  test('gives scores to the report, the comparison and the sheet', async () => {
    const { variants } = await p.json('report', 'first');
    expect(variants[0].scores.tidy).toEqual({ value: 0.8, low: 0, high: 1 });
    const compared = await p.cli('compare', 'first:good', 'first:bad', '--score', 'tidy', '--margin', '2');
    expect(compared).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('-0.8 in tidy') });
    expect((await p.cli('compare', 'first:good', 'first:bad', '--margin', '2')).exitCode).toBe(2);
    expect((await p.cli('export', 'first', '--format', 'csv')).stdout).toMatch(
      /score:style,score:tidy\n.*,3,0(\.8)?\n/,
    );
  });

  test.skipIf(lacksBrowser())('and to the dashboard', async () => {
    const server = await using(serve({ port: 0, env: p.env, worker: false }));
    const page = await visit(`${server.url}/#/runs/first/leaderboard`);
    await see(page.getByRole('table', { name: 'Scores' }), '0.8');
    await expectUsable(page);
    await follow(page, 'tidy');
    await see(page, '-0.8 in tidy');
    await follow(page.getByRole('table', { name: 'Cases that flipped' }), /^0$/);
    await see(page, 'old is still there');
    await expectUsable(page);
    await page.close();
  });

  test('is run again after an edit, with no agent', async () => {
    const calls = model.requests.length;
    await p.write({
      'cases/worth.sh': 'worth=0.9',
      'echo.sh': '#!/bin/sh\necho \'{"scores": {"style": 4}}\'',
    });
    await p.json('rerun', 'first', '--id', 'second');
    expect((await graded('second')).good).toEqual(['pass', { tidy: 0.9, style: 4 }]);
    expect(model.requests).toHaveLength(calls);
  });

  test('that gives no verdict leaves the attempt unscored, with its output', async () => {
    const scripts = {
      crashes: 'echo \'{"pass": true}\'; echo Traceback >&2; exit 3',
      hangs: 'sleep 600 & wait',
      chatters: 'echo looks fine',
      misspells: 'echo \'{"pass": "yes"}\'',
      abstains: 'echo \'{"scores": {"a": 1}}\'',
    };
    const tasks = Object.entries(scripts).map(([id, script]) => ({
      id,
      prompt: 'Hi',
      expect: [{ contains: 'x' }, { command: ['sh', '-c', script], timeout: id === 'hangs' ? '1s' : '2m' }],
    }));
    await p.write({
      'odd.yaml': tasks,
      'odd-suite.yaml': { cases: 'odd.yaml', variants: [{ id: 'floor', agent: 'noop' }] },
    });
    const { runId } = await p.json('run', 'odd-suite.yaml');
    expect(byCase(await p.rows(runId), (row) => `${row.outcome} ${row.reason}`)).toEqual({
      crashes: expect.stringMatching(/^unscored .*exited with 3: Traceback$/),
      hangs: expect.stringMatching(/^unscored .*was stopped after 1s$/),
      chatters: expect.stringMatching(/^unscored .*printed no JSON object .*: looks fine$/),
      misspells: expect.stringMatching(/^unscored .*printed a wrong pass/),
      abstains: expect.stringMatching(/^unscored .*printed no "pass"$/),
    });
    expect(await p.trace(runId, 'crashes')).toContainEqual(
      expect.objectContaining({ type: 'output', text: 'Traceback\n' }),
    );
  });
});
