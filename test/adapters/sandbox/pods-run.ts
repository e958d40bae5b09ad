/** One suite, run locally and in pods with its worker killed. bench/pods.mjs runs it at full size. */
import { waitUntil } from '../../../adapters/programs/servers.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';

const agent = `#!/usr/bin/env node
const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const fs = require('node:fs');
const body = JSON.stringify({ model: 'any', messages: [{ role: 'user', content: fs.readFileSync(0, 'utf8') }] });
fetch(OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers: { authorization: 'Bearer ' + OPENAI_API_KEY }, body })
  .then((reply) => reply.json())
  .then(({ choices }) => fs.writeFileSync('answer.txt', choices[0].message.content + '\\n'));
`;

/** Two attempts a case, by the loop and by a command. The model is wrong on every third case, from the second. */
export async function localAndInPods(cluster, cases, concurrency) {
  const ids = Array.from({ length: cases }, (_, at) => `c${at}`);
  let callsBeforeKill = Number.POSITIVE_INFINITY;
  const model = await scriptedModel(({ messages, tools, turn }) => {
    if (--callsBeforeKill < 0) return new Promise(() => undefined);
    const word = Number(/Fix <c(\d+)>/.exec(messages[0].text)[1]) % 3 === 1 ? 'worse' : 'right';
    if (tools.length === 0) return { text: word };
    return turn
      ? { text: 'Done' }
      : { toolCalls: [{ name: 'shell', input: { command: `echo ${word} > answer.txt` } }] };
  });
  const suite = {
    cases: './cases',
    concurrency,
    models: { main: model.spec() },
    variants: [
      { id: 'loop', model: 'main' },
      { id: 'command', agent: { command: ['./agent.cjs'] }, model: 'main' },
    ],
  };
  const caseOf = (id) => ({
    id,
    repo: '../repo',
    issue: `Fix <${id}>`,
    reference: '../fix.diff',
    setup: 'mkdir deps; echo right > deps/wanted; echo right > ~/wanted',
    test: { command: 'cmp deps/wanted answer.txt && cmp ~/wanted answer.txt' },
  });
  const files = {
    'agent.cjs': agent,
    'repo/answer.txt': 'wrong\n',
    'fix.diff': '--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-wrong\n+right\n',
    ...Object.fromEntries(ids.map((id) => [`cases/${id}.yaml`, caseOf(id)])),
    'local.yaml': suite,
    'pods.yaml': { ...suite, sandbox: 'kubernetes' },
  };
  const p = await project(files, { KUBECONFIG: cluster.kubeconfig });
  const resultsOf = async (runId) => {
    const rows = await p.rows(runId);
    return Object.fromEntries(
      rows.map((row) => [`${row.case}/${row.variant}`, `${row.outcome}: ${row.reason}`]),
    );
  };
  const slowly = { everyMs: 500, timeoutMs: 20 * 60_000 };
  try {
    await p.cli('run', 'local.yaml', '--id', 'local');
    // The model falls silent part of the way through, so that the worker is sure to die with agents at work.
    callsBeforeKill = cases;
    const worker = p.cli('run', 'pods.yaml', '--id', 'pods');
    await waitUntil('an agent to be at work', () => callsBeforeKill < 0 || worker.exitCode !== null, slowly);
    if (worker.exitCode !== null)
      throw new Error(`The run ended early:\n${(await worker).stdout}\n${(await worker).stderr}`);
    const podsAtKill = (await cluster.leftovers()).filter((name) => name.startsWith('pod/')).length;
    worker.kill('SIGKILL');
    await worker;
    const killedAt = Date.now();
    const isClear = async () => (await cluster.leftovers()).length === 0;
    await waitUntil('the pods to go, with no worker', isClear, { everyMs: 500, timeoutMs: 180_000 });
    const clearedMs = Date.now() - killedAt;
    callsBeforeKill = Number.POSITIVE_INFINITY;
    await p.cli('resume', 'pods');
    await waitUntil('the last pods to go', isClear, { everyMs: 500 });
    const triedAgain = (await p.rows('pods')).filter(({ tries }) => tries > 1).length;
    return {
      local: await resultsOf('local'),
      pods: await resultsOf('pods'),
      podsAtKill,
      clearedMs,
      triedAgain,
    };
  } finally {
    await Promise.all([p.close(), model.close()]);
  }
}
