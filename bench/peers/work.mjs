// The work that every harness is given, and the scripted model that makes it take its time.
import { setTimeout as sleep } from 'node:timers/promises';
import { runnerImport } from 'vite';

const { scriptedModel } = (await runnerImport('./test/support/scripted-model.ts')).module;

/** From a published study of three agents on nine Kubernetes bugs: their mean calls, and their seconds on each bug. */
const study = {
  rag: { calls: 4, seconds: [55, 150, 41, 31, 44, 101, 83, 88, 94] },
  hybrid: { calls: 8, seconds: [180, 210, 44, 55, 72, 108, 163, 243, 234] },
  local: { calls: 6, seconds: [300, 150, 120, 41, 83, 52, 92, 297, 172] },
};

/** In the order of the study's table, at five times its speed. */
export const tasks = study.rag.seconds.flatMap((_, bug) =>
  Object.entries(study).map(([agent, { calls, seconds }]) => ({
    id: `bug${bug}-${agent}`,
    calls,
    seconds: seconds[bug] / 5,
  })),
);

export const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);

/** Asks for a tool on each of a task's calls but the last. A call is paid for in full once it has begun. */
export async function slowModel() {
  const calls = [];
  const model = await scriptedModel(async ({ messages, turn }) => {
    const task = tasks.find(({ id }) => messages[0].text.includes(`[${id}]`));
    const call = { seconds: task.seconds / task.calls, answered: false };
    calls.push(call);
    await sleep(call.seconds * 1000);
    call.answered = true;
    return turn < task.calls - 1
      ? { toolCalls: [{ name: 'search_logs', input: { query: 'error' } }] }
      : { text: JSON.stringify({ verdict: 'unknown', summary: 'Nothing was found.', evidence: [] }) };
  });
  return { model, calls };
}

export const instantModel = () => scriptedModel(() => ({ text: 'It is unknown.' }));
