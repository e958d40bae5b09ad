import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { runFlags } from '../../../kinds/ops/commands/bench/flags.js';
import { chooseCluster } from '../../../kinds/ops/commands/choose-cluster.js';
import { k8sRun } from '../../../kinds/ops/commands/run.js';
import { project } from '../../support/project.js';
import { bash, task } from './support/tasks.js';

const agent = { id: 'mine', bin: './agent', adapter: 'generic-stdin' };
const model = { id: 'm', provider: 'openai', model: 'm' };
const bridge = (name) => ({
  agents: [{ ...agent, bin: './k8s-ai-agent-bridge', args: ['--agent', name] }],
  runs: { agent: 'mine' },
});

async function refusal(flags, matrix?) {
  const p = await project({
    ...task('a', { verifier: 'true', agent: 'mnie', node: false }),
    agent: bash('true'),
    'matrix.yaml': { tasksDir: 'tasks', outputDir: 'out', agents: [agent], models: [model], ...matrix },
  });
  onTestFinished(p.close);
  const usual = matrix ? { matrixFile: 'matrix.yaml' } : { agentBin: './agent', outputDir: 'out' };
  const error = await k8sRun({ cwd: p.dir, env: p.env, clusterProvider: 'local', ...usual, ...flags }).catch(
    (thrown) => thrown,
  );
  expect(error.name).toBe('InputError');
  expect(existsSync(join(p.dir, 'out'))).toBe(false);
  return error.message;
}

it.each([
  [{ agentBin: undefined }, /--agent-bin or --matrix-file is required/],
  [{ agentBin: './gone' }, /--agent-bin: .\/gone does not exist/],
  [{ outputDir: '' }, /--output-dir: is required/],
  [{ tasksDir: 'task' }, /--tasks-dir: .* does not exist/],
  [{ taskPattern: '(' }, /--task-pattern: /],
  [{ taskPattern: 'zzz' }, /--task-pattern: no case/],
  [{ clusterProvider: 'vcluster' }, /--host-cluster-context: is required/],
  [{ clusterProvider: undefined, clusterCreationPolicy: 'DoNotCreate' }, /--kubeconfig: is required/],
  [{ clusterProvider: 'kubeconfig', kubeconfig: 'gone' }, /--kubeconfig: .*gone does not exist/],
])('refuses the flags %j before it starts anything', async (flags, message) => {
  expect(await refusal(flags)).toMatch(message);
});

it.each([
  [{}, /tasks\/a\/task.yaml: agent: the matrix has no agent "mnie"\s+Did you mean "mine"/],
  [{ runs: { agent: 'other' } }, /matrix.yaml:\d+: runs.agent: no agent has the id "other"/],
  [{ agents: [{ ...agent, adapter: 'stdin' }] }, /agents\[0\].adapter: "stdin" is not allowed/],
  [{ models: [model, model] }, /models\[1\].id: "m" has the same output folder/],
  [
    { models: [{ ...model, env: { KEY: `\${NOT_SET}` } }], runs: { agent: 'mine' } },
    /models\[0\].env.KEY: the variable NOT_SET is not set/,
  ],
  [bridge('cursor'), /agents\[0\]: --agent takes codex, claude, openclaw or hermes/],
  [bridge('hermes'), /agents\[0\]: HERMES_BASE_URL is not set/],
])('refuses the matrix %j by field', async (matrix, message) => {
  expect(await refusal({}, matrix)).toMatch(message);
});

it("never turns to the user's cluster when asked for a local one", async () => {
  const flags = runFlags.parse({ clusterProvider: 'local', kubeconfig: '/given' });
  expect(await chooseCluster(flags, 'DoNotCreate', { env: {} })).toEqual({ provider: 'local' });
});
