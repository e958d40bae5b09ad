import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { withStoreRetries } from '../../../adapters/outages.js';
import { openServices } from '../../../adapters/services.js';
import { sha256 } from '../../../adapters/store/keys.js';
import { refuseAny } from '../../../clients/sdk/checked.js';
import { hasClusterWorkers } from '../../../clients/sdk/execute.js';
import type { Env } from '../../../domain/env.js';
import { limits } from '../../../domain/limits.js';
import { InputError } from '../../../domain/problems.js';
import { oneLine } from '../../../domain/report/text.js';
import { unsetKeys } from '../../../domain/suite/check-suite.js';
import { replaceModel } from '../../../domain/suite/replace-model.js';
import { type Suite, storedSuite } from '../../../domain/suite/suite.js';
import { testSettings } from '../schema/settings.js';
import type { GitImport } from './import-git/importer.js';

export type { GitImport };

export interface ImportGitOptions {
  /** Gets `suite.yaml`, a folder for each case, and `left-out.txt`. */
  out: string;
  /** The command that runs the tests. By default, what each commit's own files suggest. */
  test?: string;
  /** The command that installs dependencies, suggested in the same way. An empty one means none. */
  setup?: string;
  /** Folders that the commands need, such as a toolchain that is not found by itself. */
  mounts?: string[];
  /** Commits as git names them, such as `v1.0..main`. All that lead to HEAD by default. */
  range?: string;
  /** Stop at this many cases, counting those that `out` already has. */
  limit?: number;
  /** PROVIDER/NAME. It writes the issue of a commit that links none. */
  model?: string;
  /** How often a commit's tests are run, with the fix and without it by turns, to find flaky ones. 5 by default. */
  runs?: number;
  /** How many commits are proven at once. */
  concurrency?: number;
  progress?: (text: string) => void;
  signal?: AbortSignal;
  env?: Env;
}

const checkedOptions = z
  .object({
    out: z.string().min(1),
    test: testSettings.shape.command,
    setup: z.string().trim(),
    limit: z.int().min(1),
    runs: z.int().min(2).max(100).default(5),
    concurrency: z.int().min(1).max(limits.concurrency),
  })
  .partial({ test: true, setup: true, limit: true, concurrency: true });

/** Makes a suite of proven patch cases from the history of the clone at `repo`. Run again, it does only what is new. */
export async function importGit(repo: string, options: ImportGitOptions): Promise<GitImport> {
  const { model, signal, progress = () => undefined } = options;
  const { out, test, setup, runs, limit = limits.cases, concurrency: asked, mounts } = check(options);
  const [
    { openHistory },
    { changesIn },
    { CaseDrafter },
    { SuiteFolder },
    { linkedIssueFinder },
    { Importer },
    { withBatches },
  ] = await Promise.all([
    import('./import-git/open-history.js'),
    import('./import-git/changes.js'),
    import('./import-git/candidates.js'),
    import('./import-git/suite-folder.js'),
    import('./import-git/linked-issue.js'),
    import('./import-git/importer.js'),
    import('./import-git/batches.js'),
  ]);
  const services = withStoreRetries(await openServices(options.env), signal);
  const { env } = services;
  const { history, commits, testFiles } = await openHistory(repo, options.range, { env, signal });
  const source = resolve(repo);
  const name =
    basename(source.replace(/\/?\.git$/, ''))
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[.-]+/, '')
      .toLowerCase() || 'repo';
  const drafter = new CaseDrafter({ name, source, test, setup, mounts }, history, services, progress);
  await drafter.commandsAt(commits[0].hash, testFiles);
  const runsHere = !(await hasClusterWorkers(services));
  const suite = provingSuite(name, out, model, env, runsHere);
  const folder = new SuiteFolder(out, name, source);
  await folder.open();

  const findLinked = linkedIssueFinder(await history.remoteUrl(), env, progress);
  const importer = new Importer({
    services,
    suite,
    method: { model, runs },
    limit,
    drafter,
    folder,
    findLinked,
    progress,
    signal,
  });
  // Tests keep a core busy. A cluster's workers limit their own share.
  const concurrency = asked ?? (runsHere ? Math.min(availableParallelism(), 8) : 16);
  await withBatches(services, { id: sha256(out).slice(0, 12), runsHere, concurrency, signal }, (runBatch) =>
    importer.run(changesIn(history, commits), runBatch),
  );

  const { result } = importer;
  const places = new Map(commits.map(({ hash }, at) => [hash, at]));
  for (const list of [result.cases, result.leftOut])
    list.sort((a, b) => (places.get(a.commit) ?? 0) - (places.get(b.commit) ?? 0));
  await folder.listLeftOut(result.leftOut.map(leftOutLine));
  return result;
}

export function leftOutLine({ commit, subject, reason, detail }: GitImport['leftOut'][number]): string {
  return `${commit.slice(0, 7)} ${reason}: ${oneLine(detail, 400)} (${oneLine(subject, 72)})`;
}

function check(options: ImportGitOptions) {
  const parsed = checkedOptions.safeParse(options);
  const mounts = (options.mounts ?? []).map((mount) => resolve(mount));
  const problems = [
    ...(parsed.error?.issues ?? []).map(({ path, message }) => ({ field: `--${String(path[0])}`, message })),
    ...mounts
      .filter((mount) => !existsSync(mount))
      .map((mount) => ({ field: '--mount', message: `${mount} does not exist` })),
  ];
  if (!parsed.data || problems.length > 0) throw new InputError(problems);
  return { ...parsed.data, out: resolve(parsed.data.out), mounts };
}

/** The suite that proofs run under. It gives them their sandbox, and the model that writes issues. */
function provingSuite(
  name: string,
  folder: string,
  model: string | undefined,
  env: Env,
  runsHere: boolean,
): Suite {
  const withAgent = (agent: string) =>
    storedSuite().parse({
      name,
      folder,
      cases: '.',
      attempts: 1,
      extraAttempts: 0,
      variants: [{ id: agent, agent }],
    });
  if (model === undefined) return withAgent('reference');
  const writer = replaceModel(withAgent('loop'), model, env);
  if (runsHere) refuseAny(unsetKeys(writer, env));
  return { ...withAgent('reference'), models: writer.models };
}
