import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import pMap from 'p-map';
import { stringify } from 'yaml';
import type { Services } from '../../../adapters/services.js';
import { storeConcurrency } from '../../../adapters/store/records.js';
import { checkKey } from '../../../adapters/store/store.js';
import { logOf } from '../../../domain/cluster/log.js';
import { caseNamed } from '../../../domain/runs/lookup.js';
import type { AttemptResult } from '../../../domain/runs/result.js';
import type { RunRecord } from '../../../domain/runs/run.js';
import { eventsOf, survivingEvents } from '../../../domain/trace/events.js';
import { opsEvidence } from '../run/verdict.js';
import { opsCase } from '../schema/case.js';
import { rowVerdict } from './bench/attempt-row.js';
import { outputFolder } from './bench/layout.js';
import { llmConfig, type ResultRow } from './bench/row.js';
import type { Bench } from './plan.js';

/** Writes k8s-ai-bench's output folders from the store, for every attempt that has a result. */
export async function writeOutput(
  services: Services,
  run: RunRecord,
  agent: string,
  bench: Bench,
): Promise<void> {
  const { runs, blobs } = services;
  const isMatrix = bench.entry !== undefined;
  const layout = { isMatrix, iterations: run.suite.attempts, models: run.suite.variants.length };
  const write = async (result: AttemptResult): Promise<void> => {
    const { case: name, variant, attempt: iteration } = result;
    const testCase = opsCase.parse(await runs.case(caseNamed(run, name)));
    const events = survivingEvents(await runs.trace({ runId: run.id, ...result }));
    const evidence = opsEvidence.optional().parse(eventsOf(events, 'finished').at(-1)?.evidence);
    const verifier = resolve(run.suite.folder, testCase.source, testCase.scripts.verifier ?? '');
    // The cleanup script's output is left out, so that the end of the log shows the failure.
    const log = logOf(events.filter((event) => event.type !== 'output' || event.source !== 'cleanup'));
    const row: ResultRow = {
      name,
      llmConfig: llmConfig.parse(bench.matrix.models.find(({ id }) => id === variant)),
      agentID: isMatrix ? agent : undefined,
      iteration: isMatrix || layout.iterations > 1 ? iteration : undefined,
      ...rowVerdict({ testCase, result, evidence, log, verifier }),
    };

    const folder = join(
      bench.outputDir,
      outputFolder(layout, { task: name, agent, model: variant, iteration }),
    );
    const save = async (path: string, content: string | Buffer): Promise<void> => {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    };
    for (const [path, blob] of Object.entries(evidence?.artifacts ?? {})) {
      const content = await blobs.get(blob);
      if (isMatrix || content.length > 0) await save(checkKey(path), content);
    }
    if (isMatrix)
      await save('prompt.txt', eventsOf(events, 'prompt').find(({ role }) => role === 'user')?.text ?? '');
    await save('log.txt', logOf(events));
    // Go reads YAML 1.1, in which a bare `no` or `1e3` is not text.
    await save('results.yaml', stringify(row, { version: '1.1', sortMapEntries: true, lineWidth: 0 }));
  };
  await pMap(await runs.results(run.id), write, { concurrency: storeConcurrency });
}
