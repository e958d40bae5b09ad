// Searches with each SWE-bench issue, at its base commit, and looks for the files that the reference patch changes.
// Usage: node scripts/build.mjs && node bench/search-quality.mjs MIRRORS DATA.jsonl... [options]
//   MIRRORS holds a clone at OWNER/NAME for each repository. Set RETRIAL_HOME to keep the indexes between runs.
//   --modes default,keyword,vector,hybrid   --embeddings JSON (as in a suite)   --select REGEX (of instance ids)
import '../dist/kinds/index.js';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { parsePatch } from 'diff';
import { excerptsOf } from '../dist/activities/index/excerpts.js';
import { showingWaits } from '../dist/activities/index/indexing.js';
import { openIndex } from '../dist/activities/index/open-index.js';
import { Searcher } from '../dist/activities/index/searcher.js';
import { openServices } from '../dist/adapters/services.js';
import { withDefaults } from '../dist/domain/search/settings.js';
import { checkouts } from './checkouts.mjs';

const text = (usual) => ({ type: 'string', default: usual });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { modes: text('default,vector,hybrid'), embeddings: text(), select: text('') },
});
const [mirrors, ...dataFiles] = positionals;
const scratch = mkdtempSync(join(tmpdir(), 'retrial-bench-'));
const services = await openServices({ RETRIAL_HOME: join(scratch, 'home'), ...process.env });
const { signal } = new AbortController();
const context = { services, signal, draining: signal, progress() {} };
const checkOut = checkouts(mirrors, scratch);

/** The lines of the base that each file loses, or gains something after. A new file cannot be found. */
function changedLines(patch) {
  const files = parsePatch(patch).filter(({ oldFileName }) => oldFileName?.startsWith('a/'));
  const linesOf = ({ oldStart, lines }) => {
    let at = oldStart - 1;
    return lines.flatMap(([sign]) => {
      if (sign === ' ' || sign === '-') at++;
      return sign === '+' || sign === '-' ? [at] : [];
    });
  };
  return new Map(files.map(({ oldFileName, hunks }) => [oldFileName.slice(2), hunks.flatMap(linesOf)]));
}

async function measure(row, snapshot, mode) {
  const settings =
    mode === 'default' ? {} : { mode, embeddings: values.embeddings && JSON.parse(values.embeddings) };
  const searcher = new Searcher(await openIndex(snapshot, settings, context));
  const ranked = await searcher.search(row.problem_statement, showingWaits(context));
  const wanted = changedLines(row.patch);
  const share = (top) =>
    ranked.slice(0, top).filter(({ file }) => wanted.has(file.path)).length / wanted.size;
  const shown = await excerptsOf(ranked, withDefaults().results, snapshot);
  return {
    first: share(1) > 0,
    'in top 5': share(5) > 0,
    'in top 10': share(10) > 0,
    'recall@10': share(10),
    'all in top 10': share(10) === 1,
    'all in top 20': share(20) === 1,
    'line shown': shown.some(({ path, startLine, endLine }) =>
      wanted.get(path)?.some((line) => startLine <= line && line <= endLine),
    ),
  };
}

for (const file of dataFiles) {
  const rows = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  const groups = {};
  for (const row of rows.filter(({ instance_id }) => instance_id.match(values.select))) {
    const snapshot = checkOut(row.repo, row.base_commit);
    for (const mode of values.modes.split(',')) {
      const result = await measure(row, snapshot, mode);
      console.error(row.instance_id, mode, JSON.stringify(result));
      for (const name of [mode, `${mode} ${row.repo}`]) groups[name] = [...(groups[name] ?? []), result];
    }
  }
  const percent = (results, key) =>
    Number(((100 * results.reduce((sum, one) => sum + one[key], 0)) / results.length).toFixed(1));
  const summary = (results) => ({
    n: results.length,
    ...Object.fromEntries(Object.keys(results[0]).map((key) => [key, percent(results, key)])),
  });
  console.log(`${basename(file)}, in percent`);
  console.table(
    Object.fromEntries(
      Object.keys(groups)
        .sort()
        .map((name) => [name, summary(groups[name])]),
    ),
  );
}
rmSync(scratch, { recursive: true });
