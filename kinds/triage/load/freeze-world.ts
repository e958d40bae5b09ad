/** Puts the sources that are files, and the past threads, in the store, where any worker can read them. */
import { join, relative } from 'node:path';
import type { LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { Refusal } from '../../../adapters/suite-files/user-file.js';
import { InputError } from '../../../domain/problems.js';
import { sourceKey, threadsKey } from '../run/sources/frozen-keys.js';
import { issue } from '../schema/issue.js';
import { declaredSources, type SourceName, type SourceSetting } from '../schema/sources.js';
import type { Thread } from '../schema/threads.js';
import { freezeFiles } from './freeze-files.js';
import { readRecords } from './read-records.js';
import { readThreads } from './read-threads.js';

/** Cards often live in the repository that they are about, so `cardFiles` are kept out of every source. */
export async function freezeWorld(context: LoadContext, cardFiles: string[]): Promise<Thread[]> {
  const { suite, suiteEntry, services } = context;
  const threadsPath = suite.threads ? [suiteEntry.resolve(suite.threads.path)] : [];
  const hidden = [
    ...new Set(cardFiles),
    ...threadsPath,
    suiteEntry.file,
    services.home,
    services.store.location,
  ];
  for (const name of declaredSources(suite.sources)) {
    const setting = suite.sources?.[name];
    if (!setting || !('path' in setting)) continue;
    try {
      suite.files[sourceKey(name)] = await freezeSource(name, setting, hidden, context);
    } catch (error) {
      const field = ['sources', name, 'path'];
      if (error instanceof Refusal) suiteEntry.problem(field, `${setting.path} ${error.message}`, error.fix);
      else if (error instanceof InputError) suiteEntry.problem(field, error.message);
      else throw error;
    }
  }
  if (!suite.threads) return [];
  const threads = await readThreads(suite.threads.path, suiteEntry);
  suite.files[threadsKey] = await services.blobs.putJson(threads);
  return threads;
}

async function freezeSource(
  name: SourceName,
  setting: SourceSetting<SourceName, 'files' | 'pglite' | 'git'>,
  hidden: string[],
  { suiteEntry, services }: LoadContext,
): Promise<string> {
  const path = suiteEntry.resolve(setting.path);
  if (name === 'issues') {
    return services.blobs.putJson(
      (await readRecords(['sources', name, 'path'], setting.path, issue, suiteEntry)) ?? [],
    );
  }
  if (setting.type !== 'git') {
    return freezeFiles(path, { pattern: name === 'database' ? '**/*.sql' : '**', hidden }, services);
  }
  const [{ snapshotOf }, { isUrl }] = await Promise.all([
    import('../../../adapters/git/snapshot-of.js'),
    import('../../../adapters/git/source.js'),
  ]);
  const { dir } = await snapshotOf(
    isUrl(setting.path) ? setting.path : path,
    setting.ref ?? 'HEAD',
    services,
  );
  const committed = hidden.map((place) => join(dir, relative(path, place)));
  return freezeFiles(dir, { pattern: '**', hidden: committed }, services);
}
