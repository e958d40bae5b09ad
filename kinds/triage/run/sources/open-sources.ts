import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Services } from '../../../../adapters/services.js';
import type { Suite } from '../../../../domain/suite/suite.js';
import { issueList } from '../../schema/issue.js';
import { declaredSources, type SourceName, type SourceSetting } from '../../schema/sources.js';
import { readOnlyDatabase } from './database/read-only.js';
import { codeFiles } from './files/code-files.js';
import { issueFile } from './files/issue-file.js';
import { filesIn } from './files/lines.js';
import { logFiles } from './files/log-files.js';
import { sourceKey } from './frozen-keys.js';
import { githubCode, githubIssues } from './http/github.js';
import { gitlabCode, gitlabIssues } from './http/gitlab.js';
import { loki } from './http/loki.js';
import type { Sources } from './source.js';
import { withoutCards } from './without-cards.js';

/** A process shares one of each source among all its attempts and runs. Idle, they hold nothing open. */
const opened = new LRUCache<string, Promise<unknown>>({ max: 64 });

export async function openSources(suite: Suite, services: Services): Promise<Sources> {
  const open = async <Name extends SourceName>(name: Name) => {
    const setting = suite.sources?.[name] as SourceSetting<Name>;
    const hash = suite.files[sourceKey(name)] ?? '';
    const secrets = Object.entries(setting).map(
      ([key, value]) => key.endsWith('Env') && services.env[String(value)],
    );
    const key = JSON.stringify([name, setting, hash, secrets, services.cacheDir]);
    const source = opened.get(key) ?? openers[name](setting, hash, services);
    opened.set(key, source);
    source.catch(() => opened.delete(key));
    return [name, await source];
  };
  return Object.fromEntries(await Promise.all(declaredSources(suite.sources).map(open)));
}

type Openers = {
  [Name in SourceName]: (
    setting: SourceSetting<Name>,
    hash: string,
    services: Services,
  ) => Promise<Sources[Name]>;
};

const openers: Openers = {
  async database(setting, hash, { env, blobs }) {
    if (setting.type === 'postgres') {
      const { postgresEngine } = await import('./database/postgres.js');
      return readOnlyDatabase(postgresEngine(setting, env), setting);
    }
    const { pgliteEngine } = await import('./database/pglite.js');
    const folder = await blobs.folder(hash);
    const script = async (name: string) => ({
      name,
      sql: new TextDecoder().decode(await readFile(join(folder, name))),
    });
    const scripts = await Promise.all((await filesIn(folder)).map(script));
    return readOnlyDatabase(pgliteEngine(scripts, setting.timeout), setting);
  },
  async logs(setting, hash, { env, blobs }) {
    return setting.type === 'loki' ? loki(setting, env) : logFiles(await blobs.folder(hash), setting);
  },
  async issues(setting, hash, { env, blobs }) {
    if (setting.type === 'github') return githubIssues(setting, env);
    if (setting.type === 'gitlab') return gitlabIssues(setting, env);
    return issueFile(await blobs.json(hash, issueList), setting.limit);
  },
  async code(setting, hash, { env, blobs }) {
    if (setting.type === 'github') return withoutCards(githubCode(setting, env));
    if (setting.type === 'gitlab') return withoutCards(gitlabCode(setting, env));
    return withoutCards(codeFiles(await blobs.folder(hash), setting));
  },
};
