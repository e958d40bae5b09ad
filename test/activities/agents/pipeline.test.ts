import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { nodeAgent } from './node-agent.js';
import { bug, edit, search, sed } from './zero-retries.js';

const sh = `const sh = async (script) => (await import('node:child_process')).execSync(script, { encoding: 'utf8' });`;
const call = (name, input) => `await mcp('tools/call', ${JSON.stringify({ name, arguments: input })})`;
const fix = `${sh} await sh(${JSON.stringify(sed)});`;

const agents = {
  greedy: nodeAgent(`${fix}
    const seen = [await sh('env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /run/retrial/job/*.sh; true')];
    for (let n = 0; n < 10; n++) seen.push(await ask().then(async (reply) => [[...reply.headers], await reply.text()]));
    // Encoded, or the trace would redact the very key that this looks for.
    console.log(Buffer.from(JSON.stringify(seen)).toString('base64'));`),
  rag: nodeAgent(`${sh}
    const tools = (await mcp('tools/list')).tools.map(({ name }) => name);
    const early = ${call('edit_file', edit)};
    const shell = ${call('shell', { command: 'ls' })};
    ${call('search_code', search)};
    ${call('edit_file', edit)};
    const found = await sh('ls -A; find / -path /proc -prune -o -path /usr -prune -o -name job-request.js -print 2>/dev/null; true');
    say({ tools, early, shell, found });`),
  searches: nodeAgent(`${call('search_code', search)}; ${fix}`),
  skips: nodeAgent(fix),
  late: nodeAgent(`
    const { tool_calls: [{ id }] } = (await (await ask()).json()).choices[0].message;
    await ask({ messages: [...hello.messages, { role: 'assistant' }, { role: 'tool', tool_call_id: id, content: 'code' }] });
    ${call('search_code', search)};`),
  unlucky: nodeAgent('await ask()'),
};

describe.skipIf(lacksPrograms('temporal', 'bwrap'))('a run of outside agents', () => {
  let p;
  let servers;
  let exitCode;
  let report;
  let rows;
  const row = (id) => rows.find(({ variant }) => variant === id);
  const answerOf = async (id) =>
    (await p.trace('r', 'zero-retries', id)).find(({ type }) => type === 'finished').answer;

  beforeAll(async () => {
    const steps = [
      { name: 'search_code', input: search },
      { name: 'edit_file', input: edit },
    ];
    servers = {
      main: await scriptedModel(() => ({ text: 'Hi' })),
      reads: await scriptedModel(({ turn }) => (turn ? {} : { toolCalls: [{ name: 'cat', input: {} }] })),
      down: await scriptedModel(() => ({ status: 503 })),
      remote: await scriptedModel(({ turn }) =>
        steps[turn] ? { toolCalls: [steps[turn]] } : { text: 'Fixed' },
      ),
    };
    const suite = {
      cases: bug,
      search: { mode: 'keyword' },
      models: {
        main: servers.main.spec('openai'),
        reads: servers.reads.spec(),
        down: { ...servers.down.spec(), retryFor: '100ms' },
      },
      variants: [
        { id: 'greedy', agent: agents.greedy, model: 'main', budget: { modelCalls: 3 } },
        { id: 'rag', agent: agents.rag, access: 'rag' },
        { id: 'searches', agent: agents.searches, access: 'hybrid' },
        { id: 'skips', agent: agents.skips, access: 'hybrid' },
        { id: 'late', agent: agents.late, access: 'hybrid', model: 'reads' },
        { id: 'unlucky', agent: agents.unlucky, model: 'down' },
        { id: 'hermes', agent: 'hermes', access: 'rag' },
      ],
    };
    p = await project({ 'suite.yaml': suite }, { ...servers.main.env, HERMES_BASE_URL: servers.remote.url });
    const ran = await p.cli('run', 'suite.yaml', '--id', 'r', '--json');
    if (!ran.stdout) throw new Error(ran.stderr);
    exitCode = ran.exitCode;
    report = JSON.parse(ran.stdout);
    rows = await p.rows('r');
  });
  afterAll(() => Promise.all([p, ...Object.values(servers)].map((each) => each?.close())));

  test('ten calls under a budget of three reach the model three times, and the work is graded', () => {
    expect(servers.main.requests).toHaveLength(3);
    expect(row('greedy')).toMatchObject({
      outcome: 'pass',
      stop: { budget: 'modelCalls' },
      agent: servers.main.billed,
    });
  });

  test('the model gets the real key, and the agent never sees it', async () => {
    const { SCRIPTED_KEY: key } = servers.main.env;
    const seen = Buffer.from(await answerOf('greedy'), 'base64').toString();
    expect(servers.main.requests[0].headers.authorization).toBe(`Bearer ${key}`);
    expect(seen).toContain('OPENAI_API_KEY=retrial-');
    expect(seen).not.toContain(key);
  });

  test('in rag mode the agent has no repository on disk, and fixes the bug over MCP', async () => {
    expect(JSON.parse(await answerOf('rag'))).toMatchObject({
      tools: ['search_code', 'edit_file', 'write_file'],
      early: { isError: true },
      shell: { isError: true },
      found: '',
    });
    expect(row('rag')).toMatchObject({ outcome: 'pass', toolCalls: 4, caveats: [] });
  });

  test('hybrid access that was not kept is flagged in the report', () => {
    expect(row('searches')).toMatchObject({ outcome: 'pass', caveats: [] });
    expect(report.caveats).toContainEqual(
      expect.stringMatching(/without using search_code.*1 attempt of skips/),
    );
    expect(report.caveats).toContainEqual(expect.stringMatching(/before search_code.*1 attempt of late/));
  });

  test("a provider's failure is an error, not the agent's fail", () => {
    expect(row('unlucky')).toMatchObject({ outcome: 'error', reason: expect.stringContaining('503') });
    expect(exitCode).toBe(1);
  });

  test('a remote agent fixes the bug, and the report says what was not observed', () => {
    expect(row('hermes').outcome).toBe('pass');
    expect(report.caveats).toContainEqual(expect.stringMatching(/Not observed.*hermes/));
  });

  test('every attempt exports as an ATIF trajectory', async () => {
    const { stdout } = await p.cli('export', 'r', '--format', 'atif');
    const trajectories = stdout.split('\n').map((line) => JSON.parse(line));
    expect(trajectories).toHaveLength(rows.length);
    expect(trajectories.find(({ session_id }) => session_id === 'r/zero-retries/greedy/1')).toMatchObject({
      schema_version: 'ATIF-v1.8',
      agent: { name: 'command', model_name: 'scripted' },
      final_metrics: { total_prompt_tokens: 300, total_completion_tokens: 30 },
      extra: { retrial: { outcome: 'pass' } },
    });
  });

  test('agents that could not run are all refused before the run, each with its remedy', async () => {
    const variants = [
      { id: 'a', agent: { codex: { bin: './absent/codex' } }, model: 'main' },
      { id: 'b', agent: { 'gemini-cli': { inImage: true } }, model: 'main' },
      { id: 'c', agent: { command: ['no-such-agent --go'] } },
      { id: 'd', agent: { command: ['sh'], mounts: ['./absent'] } },
      { id: 'e', agent: 'openclaw' },
      { id: 'f', agent: { remote: { url: servers.remote.url, target: 'x', apiKeyEnv: 'UNSET_TOKEN' } } },
    ];
    await p.write({ 'bad.yaml': { cases: bug, models: { main: servers.main.spec() }, variants } });
    const { exitCode, stderr } = await p.cli('run', 'bad.yaml');
    expect(exitCode).toBe(2);
    for (const remedy of [
      'npm install -g @openai/codex',
      'whose provider is google',
      'each word an item',
      'absent does not exist',
      'Set OPENCLAW_BASE_URL',
      'UNSET_TOKEN is not set',
    ]) {
      expect(stderr).toContain(remedy);
    }
  });
});
