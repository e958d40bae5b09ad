import { project } from '../../support/project.js';
import { jsonLines } from './diffs.js';

/** One run in which each case gets its own patch. `scenarios` maps a case's id to the case and its `patch`. */
export async function replay(files, scenarios, suite = {}) {
  const all = Object.entries<{ patch }>(scenarios);
  const p = await project({
    ...files,
    'cases.jsonl': jsonLines(all.map(([id, { patch: _, ...task }]) => ({ ...task, id }))),
    'predictions.jsonl': jsonLines(all.map(([id, { patch }]) => ({ instance_id: id, model_patch: patch }))),
    'suite.yaml': {
      cases: './cases.jsonl',
      concurrency: 2,
      variants: [{ id: 'replayed', agent: { predictions: './predictions.jsonl' } }],
      ...suite,
    },
  });
  return { p, ...(await runIn(p)) };
}

export async function runIn(p, id = 'r', ...flags) {
  const { stdout, stderr, exitCode } = await p.cli('run', 'suite.yaml', '--id', id, '--json', ...flags);
  if (!stdout) throw new Error(stderr);
  const rows = await p.rows(id);
  return {
    exitCode,
    report: JSON.parse(stdout),
    row: (caseId, variant?) =>
      rows.find((row) => row.case === caseId && (variant ?? row.variant) === row.variant),
  };
}
