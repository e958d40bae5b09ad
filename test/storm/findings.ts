/** Reads what one job left in the store, and audits it. */
import pMap from 'p-map';
import { readTrace } from '../../adapters/store/journal.js';
import { openStore } from '../../adapters/store/open-store.js';
import { report } from '../../clients/sdk/report.js';
import { attemptName } from '../../domain/orchestration/attempt-ref.js';
import { importKeys } from '../../kinds/patch/run/import/job.js';
import { auditSpend, essenceOf } from './audit.js';

const atOnce = { concurrency: 8 };

export async function findingsOf(job, scene) {
  const { attempts, count, events, reported, last, flaws } = await (job.runs.length > 0
    ? readRuns
    : readImport)(job, scene.services);
  const spend = auditSpend(job, events, reported, scene);
  return {
    name: job.name,
    attempts: count,
    struck: job.struck,
    mishaps: job.mishaps.length,
    seconds: job.seconds,
    ...spend,
    flaws: [...job.flaws, ...flaws, ...spend.flaws],
    results: { ...attempts, conclusion: job.printed && job.conclusion?.(job.user, job.printed, last) },
  };
}

async function readRuns(job, { runs, env }) {
  const found = { attempts: {}, count: 0, events: [], flaws: [], last: undefined };
  const reported = { calls: 0, input: 0, output: 0, usd: 0 };
  for (const runId of job.runs) {
    if (!(await runs.ending(runId))) {
      found.flaws.push(`The run ${runId} has not ended`);
      continue;
    }
    const { results, unfinished } = await runs.ledger(runId);
    found.flaws.push(...unfinished.map((entry) => `${attemptName(entry)} was paid for, and has no result`));
    const read = async (result) => {
      const trace = await runs.trace({ runId, ...result });
      const name = `${runId} ${attemptName(result)}`;
      found.events.push(...trace);
      found.attempts[name] = essenceOf(result, trace);
      if (result.outcome !== (job.passes(result, trace) ? 'pass' : 'fail'))
        found.flaws.push(`${name} ended as ${result.outcome}: ${result.reason}`);
    };
    await pMap(results, read, atOnce);
    found.count += results.length;
    found.last = await report(runId, { env });
    for (const name of Object.keys(reported)) reported[name] += found.last.spend.paid[name];
  }
  return { ...found, reported };
}

/** An import is no run: it keeps a journal for each commit, and tells its cost in dollars alone. */
async function readImport({ printed }, { store, env }) {
  const journals = await openStore(`${store.location}/${importKeys.journals}`, env);
  const traces = await pMap(
    await journals.folders('runs/import/attempts/'),
    (id) => readTrace(journals, { runId: 'import', case: id, variant: 'reference', attempt: 1 }),
    atOnce,
  );
  return {
    attempts: {},
    count: printed?.cases.length ?? 0,
    events: traces.flat(),
    reported: { usd: printed?.usd },
    flaws: (printed?.leftOut ?? []).map(
      ({ subject, reason, detail }) => `${subject} was left out as ${reason}: ${detail}`,
    ),
  };
}
