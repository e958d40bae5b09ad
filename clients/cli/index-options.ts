/** What `retrial index` and `retrial search` share: which commit, and how it is indexed. */
import { type Command, Option } from 'commander';
import { InputError } from '../../domain/problems.js';
import { defaultEmbeddings, searchModes } from '../../domain/search/modes.js';
import { roles } from '../../domain/search/roles.js';
import type { CodeIndex, IndexOptions } from '../sdk/search.js';
import { say } from './output.js';

export interface IndexFlags extends Pick<IndexOptions, 'commit' | 'mode' | 'embed'> {
  repo: string;
  embeddings?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  revision?: string;
  queryPrefix?: string;
  documentPrefix?: string;
}

const progressEveryMs = 2000;

export function withIndexOptions(command: Command): Command {
  return command
    .option('--repo <path>', 'a git path or URL, or a plain folder', '.')
    .option('--commit <sha>', 'a hash, tag or branch (default: HEAD)')
    .addOption(
      new Option('--mode <mode>', 'keyword by default, or hybrid with --embeddings').choices(searchModes),
    )
    .option(
      '--embeddings <provider/model>',
      `the embedding model (default: local/${defaultEmbeddings.model})`,
    )
    .option('--base-url <url>', "the embedding endpoint's address")
    .option('--api-key-env <name>', "the variable that holds the endpoint's key")
    .option('--revision <label>', "the model's revision. A new one embeds afresh")
    .option('--query-prefix <text>', 'for a model that is trained with one')
    .option('--document-prefix <text>', 'for a model that is trained with one')
    .option('--embed <kinds>', `what to embed, with commas: ${roles.join(', ')} (default: source)`, (text) =>
      text.split(',').map((kind) => kind.trim()),
    );
}

export async function indexFrom(flags: IndexFlags): Promise<CodeIndex> {
  const { repo, commit, mode, embed } = flags;
  const [{ index }, { oneLine }] = await Promise.all([
    import('../sdk/search.js'),
    import('../../domain/report/text.js'),
  ]);
  let saidAt = performance.now();
  const progress = (text: string): void => {
    if (performance.now() - saidAt < progressEveryMs) return;
    saidAt = performance.now();
    say(oneLine(text));
  };
  return index(repo, { commit, mode, embed, embeddings: embeddingsOf(flags), progress });
}

function embeddingsOf(flags: IndexFlags): IndexOptions['embeddings'] {
  const { embeddings, baseUrl, apiKeyEnv, revision, queryPrefix, documentPrefix } = flags;
  const details = Object.entries({ baseUrl, apiKeyEnv, revision, queryPrefix, documentPrefix }).filter(
    ([, value]) => value !== undefined,
  );
  if (embeddings === undefined && details.length === 0) return undefined;
  const [, provider, model] = /^([^/]+)\/(.+)$/.exec(embeddings ?? `local/${defaultEmbeddings.model}`) ?? [];
  if (!model)
    throw new InputError('--embeddings takes PROVIDER/MODEL, such as openai/text-embedding-3-small.');
  return { provider, model, ...Object.fromEntries(details) } as IndexOptions['embeddings'];
}
