// Scores three systems' SWE-bench Lite patches on Files and Location, with the grader's own code, and shows
// how well the levels predict the official result. Also checks the issue labels against Agentless's.
// Usage: node scripts/build.mjs && node bench/swebench/overlap.mjs --data DIR --sympy CLONE --django CLONE
import '../../dist/kinds/index.js';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { outline } from '../../dist/adapters/search/outline.js';
import { formatPercent } from '../../dist/domain/report/text.js';
import { issueLabels } from '../../dist/kinds/patch/load/issue-quality.js';
import { filesScore, locationScore } from '../../dist/kinds/patch/run/grade/rubric/overlap.js';
import { fixOf, mapChanges } from '../../dist/kinds/patch/schema/change-map.js';
import { parseDiff } from '../../dist/kinds/patch/schema/diff.js';
import { commonOptions, officialResults, predictionsOf, readLines, systems } from './data.mjs';

const { values: args } = parseArgs({ options: commonOptions });
const isResolved = officialResults(args.data);
const patches = systems.map(
  (system) =>
    new Map(readLines(predictionsOf(args.data, system)).map((row) => [row.instance_id, row.model_patch])),
);
const published = parse(readFileSync(join(args.data, 'issue-quality.csv')), { columns: true });

function baseOf({ repo, base_commit }) {
  const read = async (path) => {
    const git = spawnSync(
      'git',
      ['-C', args[repo.split('/')[1]], 'cat-file', 'blob', `${base_commit}:${path}`],
      { maxBuffer: 2 ** 26 },
    );
    return git.status === 0 ? String(git.stdout) : undefined;
  };
  return { read, outline };
}

const scored = [];
const issues = [];
for (const row of readLines(join(args.data, 'lite.jsonl'))) {
  const [id, wanted] = [row.instance_id, parseDiff(row.patch)];
  const changesIn = (files, against) => mapChanges(fixOf(files, wanted), baseOf(row), against);
  const reference = await changesIn(wanted);
  const symbols = reference.flatMap(({ places }) =>
    places.flatMap(({ definition }) => definition?.name ?? []),
  );
  const labels = issueLabels(row.problem_statement, { paths: reference.map(({ path }) => path), symbols });
  issues.push({ ...labels, theirs: published.find((each) => each.instance_id === id) });
  for (const [at, system] of systems.entries()) {
    const agent = await changesIn(parseDiff(patches[at].get(id) ?? ''), reference);
    const [files, location] = [filesScore, locationScore].map((score) => score(reference, agent).level);
    scored.push({ system, files, location, ...labels, resolved: isResolved(system, id) });
  }
}

const share = (rows, test) => {
  const count = rows.filter(test).length;
  return rows.length > 0 ? `${count}/${rows.length} (${formatPercent(count / rows.length)})` : '-';
};
const resolvedIn = (rows) => share(rows, ({ resolved }) => resolved);
const mean = (values) => (values.reduce((a, b) => a + b, 0) / values.length).toFixed(2);

/** The chance that a resolved patch scores above an unresolved one, ties counting half. */
function auc(rows, dimension) {
  const [yes, no] = [true, false].map((resolved) => rows.filter((row) => row.resolved === resolved));
  return mean(yes.flatMap((a) => no.map((b) => (Math.sign(a[dimension] - b[dimension]) + 1) / 2)));
}

function printTable(titles, rows) {
  console.log(
    `${[titles, titles.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`,
  );
}

/** Agentless's third label, Keywords, is for an issue whose words would find the place by a search. */
const isNamed = (label) => label === 'Natural language' || label === 'Stacktrace';

const dimensions = ['files', 'location'];
const groups = [
  ...systems.map((name) => [name, scored.filter(({ system }) => system === name)]),
  ['all', scored],
];
printTable(
  ['System', 'Resolved', 'Files', 'Location', 'Files AUC', 'Location AUC'],
  groups.map(([name, rows]) => [
    name,
    resolvedIn(rows),
    ...dimensions.map((dimension) => mean(rows.map((row) => row[dimension]))),
    ...dimensions.map((dimension) => auc(rows, dimension)),
  ]),
);
printTable(
  ['Level', 'Resolved, by Files', 'Resolved, by Location'],
  [0, 1, 2, 3, 4].map((level) => [
    level,
    ...dimensions.map((name) => resolvedIn(scored.filter((row) => row[name] === level))),
  ]),
);
const reaches = ({ files, location }) => files >= 3 && location >= 3;
printTable(
  ['Both at 3 or more, and resolved', 'Otherwise, and resolved', 'Resolved patches with both at 3 or more'],
  [
    [
      resolvedIn(scored.filter(reaches)),
      resolvedIn(scored.filter((row) => !reaches(row))),
      share(
        scored.filter(({ resolved }) => resolved),
        reaches,
      ),
    ],
  ],
);
printTable(
  ['Label', 'Yes', 'Same as Agentless', 'Resolved where yes', 'Resolved where no'],
  Object.entries({ namesFile: 'file location', namesFunction: 'function location' }).map(
    ([label, column]) => [
      label,
      share(issues, (issue) => issue[label] === 'yes'),
      share(
        issues.filter(({ theirs }) => theirs),
        (issue) => (issue[label] === 'yes') === isNamed(issue.theirs[column]),
      ),
      ...['yes', 'no'].map((value) => resolvedIn(scored.filter((row) => row[label] === value))),
    ],
  ),
);
