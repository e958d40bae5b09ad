import { z } from 'zod';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { Embeddings } from '../../../domain/search/settings.js';
import { cosine, denseVector, type Vector } from '../../../domain/search/vectors.js';
import type { Services } from '../../services.js';
import { sha256 } from '../../store/keys.js';
import { readRecord } from '../../store/records.js';
import type { Embedder, Waiting } from './embedder.js';

/** One model's vectors. Those of two spaces mean nothing to each other, and never meet. */
export interface Space {
  readonly id: string;
  readonly model: string;
  /** The text that stands for a chunk or a query. Empty when the model would be given nothing. */
  textFor(kind: 'document' | 'query', text: string): string;
  embed(texts: readonly string[], waiting: Waiting): Promise<{ vectors: Vector[]; tokens: number }>;
}

const probeRecord = z.object({ format: z.literal(1), model: z.string(), vector: z.array(z.number()) });
const probeText = 'parse the request header and retry when the connection times out';
/**
 * The cosine similarity above which two vectors of one text come from the same model. Other hardware changes a
 * vector far less than this, and another model far more.
 */
const sameModel = 0.97;

const localModels = new Map<string, Promise<Embedder>>();

/**
 * A name can come to stand for other weights, as when a server loads another model. So the store keeps
 * the model's vector for one sentence, and the model must give that vector again before it is used.
 */
export async function openSpace(
  spec: Embeddings,
  { store, env }: Services,
  waiting: Waiting,
): Promise<Space> {
  const embedder = await openEmbedder(spec, env);
  const name = [spec.provider, spec.model, spec.revision, spec.documentPrefix];
  const key = `search/models/${sha256(JSON.stringify(name)).slice(0, 16)}.json`;
  const probe = Array.from((await embedder.embed([probeText], waiting)).vectors[0] ?? []);
  if (probe.length === 0)
    throw new Fault('permanent', `${spec.model} gave an empty vector.\nCheck search.embeddings.`);
  if (!(await store.has(key)))
    await store.putIfAbsent(key, JSON.stringify({ format: 1, model: spec.model, vector: probe }));
  const first = (await readRecord(store, key, probeRecord))?.vector ?? [];
  if (cosine(denseVector(probe), denseVector(first)) < sameModel) throw changed(spec);

  return {
    id: sha256(JSON.stringify([name, first])).slice(0, 16),
    model: spec.model,
    textFor(kind, text) {
      const digest = embedder.digest(text);
      return digest && (spec[`${kind}Prefix`] ?? '') + digest;
    },
    async embed(texts, waiting) {
      const { vectors, tokens } = await embedder.embed(texts, waiting);
      if (vectors.some((vector) => vector.length !== first.length)) throw changed(spec);
      return { vectors: vectors.map(denseVector), tokens };
    },
  };
}

async function openEmbedder(spec: Embeddings, env: Env): Promise<Embedder> {
  if (spec.provider !== 'local') return (await import('./endpoint.js')).endpointEmbedder(spec, env);
  const name = `${spec.model}@${spec.revision}`;
  const loading =
    localModels.get(name) ?? import('./local.js').then((local) => local.localEmbedder(spec, env));
  localModels.set(name, loading);
  loading.catch(() => localModels.delete(name));
  return loading;
}

function changed({ model }: Embeddings): Fault {
  return new Fault(
    'permanent',
    `The embedding model ${model} has changed: it no longer gives the vectors that are stored under its name.\n` +
      'Bring the earlier model back, or set a new search.embeddings.revision (--revision) to embed afresh.',
  );
}
