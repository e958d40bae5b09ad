// The real CLIs against a scripted model. RETRIAL_TEST_CLIS=all runs all three, and on a cluster too.
import { resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacksOnPath, lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { installCli, versions } from './install-cli.js';
import { bug, edit, file, search, sed } from './zero-retries.js';

const all = process.env.RETRIAL_TEST_CLIS === 'all';

const direct = (shell, key, prefix) => ({
  shell: (command) => ({ name: shell, input: { [key]: command } }),
  served: (name, input) => ({ name: prefix + name, input }),
});

/** With its newer models, Codex has them call every tool from JavaScript. */
const inCode = ({ name, input }) => ({
  name: 'functions__exec',
  input: `text(await tools.${name}(${JSON.stringify(input)}))`,
});
const codex = direct('exec_command', 'cmd', 'mcp__retrial__');
const codeMode = {
  shell: (...args) => inCode(codex.shell(...args)),
  served: (...args) => inCode(codex.served(...args)),
};

const clis = [
  { name: 'codex', provider: 'openai', model: 'gpt-5.5', ...codex },
  { name: 'codex', provider: 'openai', model: 'gpt-6.1-sol', ...codeMode },
  {
    name: 'claude-code',
    provider: 'anthropic',
    model: 'claude-sonnet-4-6',
    ...direct('Bash', 'command', 'mcp__retrial__'),
  },
  {
    name: 'gemini-cli',
    provider: 'google',
    model: 'gemini-2.5-pro',
    ...direct('run_shell_command', 'command', 'mcp_retrial_'),
  },
].slice(0, all ? undefined : 1);

const verdict = JSON.stringify({
  verdict: 'code_bug',
  summary: 'The payment webhook crashed.',
  evidence: [
    { source: 'logs', quote: "order=4121 TypeError: Cannot read properties of undefined (reading 'brand')" },
  ],
});

const card = {
  id: 'stuck-order',
  report: 'Order 4121 is stuck.',
  reported_at: '2025-03-03T09:15:00Z',
  expected_verdict: 'code_bug',
  expected_evidence: [{ text: 'the webhook crashed', source: 'logs', contains: ['4121', 'TypeError'] }],
};

const clusterTask = {
  'make-namespace/task.yaml': {
    script: [{ prompt: 'Create the namespace shop.' }],
    verifier: 'verify.sh',
    node: false,
  },
  'make-namespace/verify.sh': '#!/bin/sh\nkubectl get namespace shop\n',
};

describe.skipIf(lacksPrograms('temporal', 'bwrap') || lacksOnPath('npm')).each(clis)(
  '$name with $model',
  (cli) => {
    const { name, provider, model, shell, served } = cli;
    const open = [];
    let agent;
    let patch;
    beforeAll(async () => {
      agent = { [name]: { bin: await installCli(name) } };
      patch = await run(
        { cases: bug, search: { mode: 'keyword' } },
        {
          local: { access: 'local', steps: [shell(`cat ${file}`), shell(sed)] },
          rag: {
            access: 'rag',
            steps: [served('search_code', search), served('edit_file', edit), shell('echo $((6*7))')],
          },
          hybrid: {
            access: 'hybrid',
            steps: [shell(`cat ${file}`), served('search_code', search), shell(sed)],
          },
        },
      );
    });
    afterAll(() => Promise.all(open.map((each) => each.close())));

    /** Each variant has a model of its own, which takes its steps in order and then gives its answer. */
    async function run(suite, plans, files = {}) {
      const servers = {};
      const models = {};
      const variants = [];
      for (const [id, { steps, answer = 'Fixed.', ...variant }] of Object.entries(plans)) {
        servers[id] = await scriptedModel(({ turn }) => ({
          ...(steps[turn] ? { toolCalls: [steps[turn]] } : { text: answer }),
          tokens: { input: 1000 + 137 * turn, output: 11 + turn, cacheRead: 100 * turn },
        }));
        models[id] = { ...servers[id].spec(provider), model };
        variants.push({ id, agent, model: id, ...variant });
      }
      const p = await project(
        { 'suite.yaml': { ...suite, models, variants }, ...files },
        Object.values(servers)[0].env,
      );
      open.push(p, ...Object.values(servers));
      const report = await p.json('run', 'suite.yaml', '--id', 'r');
      const rows = Object.fromEntries((await p.rows('r')).map((row) => [row.variant, row]));
      const failed = Object.values(rows).find(({ outcome }) => outcome === 'error');
      if (failed) throw new Error(`${failed.variant}: ${failed.reason}`);
      const results = async (id) =>
        (await p.trace('r', rows[id].case, id)).filter(({ type }) => type === 'tool_result');
      return { p, servers, report, rows, results };
    }

    test.each(['local', 'rag', 'hybrid'])(
      'fixes a bundled bug in %s mode, for the tokens that were billed',
      (id) => {
        expect(patch.rows[id]).toMatchObject({ outcome: 'pass', stop: { reason: 'answered' } });
        expect(patch.report.variants.find((variant) => variant.id === id).spend.agent).toMatchObject(
          patch.servers[id].billed,
        );
        expect(patch.rows[id].caveats).toEqual([expect.stringContaining(versions[name])]);
      },
    );

    test('has its own tool calls in the trace, and nothing of its own in the patch', async () => {
      expect(await patch.results('local')).toMatchObject([
        { output: expect.stringContaining('MAX_RETRIES') },
        {},
      ]);
      const { stdout } = await patch.p.cli('export', 'r', '--format', 'swebench', '--variant', 'local');
      expect(JSON.parse(stdout).model_patch.match(/^diff .*/gm)).toEqual([`diff --git a/${file} b/${file}`]);
    });

    test("in rag mode has no shell, and each of Retrial's tools is recorded once", async () => {
      const results = await patch.results('rag');
      expect(
        results
          .map(({ name }) => name)
          .filter((name) => name !== 'exec')
          .slice(0, 2),
      ).toEqual(['search_code', 'edit_file']);
      expect(results.at(-1).output).not.toMatch(/^42$|\\n42\\n|"42/m);
    });

    test('in hybrid mode is refused the files until it has searched', async () => {
      const [{ output }] = await patch.results('hybrid');
      expect(output).toContain('until you have searched');
      expect(output).not.toContain('MAX_RETRIES');
    });

    test('triages a report from the sources, and is stopped at a budget', async () => {
      const lookUp = served('search_logs', { query: 'order=4121' });
      const { rows, servers } = await run(
        {
          cases: 'card.yaml',
          attempts: 1,
          sources: { logs: { type: 'files', path: resolve('cases/marketplace/logs') } },
        },
        {
          free: { steps: [lookUp], answer: verdict },
          held: { steps: [lookUp, lookUp], budget: { modelCalls: 1 } },
        },
        { 'card.yaml': card },
      );
      expect(rows.free).toMatchObject({ outcome: 'pass', agent: servers.free.billed });
      expect(rows.held).toMatchObject({
        outcome: 'fail',
        stop: { budget: 'modelCalls' },
        agent: { calls: 1 },
      });
    });

    test.runIf(all)('does a task on a cluster', async () => {
      const plans = { ops: { steps: [shell('kubectl create namespace shop')] } };
      const { rows, servers } = await run({ cases: 'make-namespace', attempts: 1 }, plans, clusterTask);
      expect(rows.ops).toMatchObject({ outcome: 'pass', agent: servers.ops.billed });
    });
  },
);
