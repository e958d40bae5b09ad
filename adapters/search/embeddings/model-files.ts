import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { messageOf } from '../../../domain/problems.js';
import type { LocalEmbeddings } from '../../../domain/search/settings.js';
import { fetchFor } from '../../proxy.js';
import { userCacheDir } from '../../services.js';
import { keyPart } from '../../store/keys.js';

const downloadMs = 20 * 60_000;
const advice =
  'Set search.embeddings.model to an ONNX model on the hub or to the absolute path of its folder, or search.mode to keyword.';

/** The path of one of a model's files: in the folder that it names, or else downloaded once from the hub. */
export async function modelFile(spec: LocalEmbeddings, name: string, env: Env): Promise<string> {
  const { model, revision = 'main' } = spec;
  const folder = isAbsolute(model)
    ? model
    : join(userCacheDir(env), 'models', keyPart(`${model}@${revision}`));
  const file = join(folder, name);
  if (existsSync(file)) return file;
  if (isAbsolute(model)) throw new Fault('permanent', `The embedding model lacks ${file}.\n${advice}`);

  const hub = (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const bytes = await download(`${hub}/${model}/resolve/${encodeURIComponent(revision)}/${name}`, env);
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(draft, bytes);
  await rename(draft, file);
  return file;
}

async function download(url: string, env: Env): Promise<Uint8Array> {
  try {
    const headers = env.HF_TOKEN ? { authorization: `Bearer ${env.HF_TOKEN}` } : undefined;
    const response = await fetchFor(env)(url, { headers, signal: AbortSignal.timeout(downloadMs) });
    if (!response.ok) throw new Error(`the hub answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    const why = messageOf((cause as Error).cause ?? cause);
    throw new Fault('infrastructure', `Cannot download ${url}: ${why}.\n${advice}`, { cause });
  }
}
