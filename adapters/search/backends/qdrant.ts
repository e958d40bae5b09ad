import { QdrantClient, type QdrantClientParams, type Schemas } from '@qdrant/js-client-rest';
import { z } from 'zod';
import type { Env } from '../../../domain/env.js';
import { bestOf, type Hit } from '../../../domain/search/hits.js';
import type { Content } from '../../../domain/search/manifest.js';
import { isSparse, type Point, type Vector } from '../../../domain/search/vectors.js';
import { sum } from '../../../domain/statistics/descriptive.js';
import { batches } from '../batches.js';
import { type Backend, type Entry, incomplete } from './backend.js';
import { clientOptions, explain, statusOf, useProxy } from './qdrant-connection.js';

const payload = z.object({ key: z.string(), symbol: z.string(), startLine: z.int(), endLine: z.int() });

/** Qdrant refuses a request over 32 MB, and a number takes up to 11 bytes of JSON. */
const numbersPerRequest = 400_000;
const keysPerRequest = 1000;

/**
 * A collection for each shelf. Qdrant's own IDF is collection-wide, so it is left off: the query carries the
 * commit's. HNSW is off too, since what an approximate search finds depends on the other points in its graph.
 */
export class QdrantBackend implements Backend {
  readonly name: string;
  private readonly client: QdrantClient;
  private readonly prepared = new Set<string>();

  private constructor(
    options: QdrantClientParams,
    private readonly prefix: string,
  ) {
    this.name = `Qdrant at ${options.url}`;
    this.client = new QdrantClient(options);
  }

  /** Fails now, before any indexing, if the server is out of reach. It touches only collections named `prefix`*. */
  static async connect(
    url: string,
    apiKey: string | undefined,
    prefix: string,
    env: Env = {},
  ): Promise<QdrantBackend> {
    const backend = new QdrantBackend(clientOptions(url, apiKey), prefix);
    await useProxy(backend.client, env);
    await backend.calling(() => backend.client.getCollections());
    return backend;
  }

  lacking(shelf: string, contents: readonly Content[]): Promise<Content[]> {
    return this.calling(async () => {
      const collection = this.prefix + shelf;
      if (!(await this.client.collectionExists(collection)).exists) {
        this.prepared.delete(collection);
        return [...contents];
      }
      return (await this.holdsAll(collection, contents)) ? [] : this.partlyHeld(collection, contents);
    });
  }

  put(shelf: string, entries: readonly Entry[]): Promise<void> {
    return this.calling(async () => {
      const points = entries.flatMap(({ key, points }) =>
        points.map((point, position) => ({ key, position, point })),
      );
      if (points[0]) await this.prepare(this.prefix + shelf, points[0].point);
      for (const batch of batches(points, numbersPerRequest, ({ point }) => 2 * point.values.length + 100)) {
        await this.client.upsert(this.prefix + shelf, { wait: true, points: batch.map(pointStruct) });
      }
    });
  }

  best(shelf: string, contents: readonly Content[], query: Vector, limit: number): Promise<Hit[]> {
    return this.calling(async () => {
      const collection = this.prefix + shelf;
      for (let asked = limit + 20; ; asked *= 4) {
        const found = await this.query(collection, contents, query, asked).catch((error) => {
          throw statusOf(error) === 404 ? incomplete(this) : error;
        });
        const best = bestOf(found, limit);
        // Asks for more until a lower score comes back, since further points may tie with the last one wanted.
        if (found.length === asked && best.length === asked) continue;
        if (!(await this.holdsAll(collection, contents))) throw incomplete(this);
        return best;
      }
    });
  }

  keepOnly(live: ReadonlyMap<string, ReadonlySet<string>>): Promise<void> {
    return this.calling(async () => {
      for (const { name } of (await this.client.getCollections()).collections) {
        if (!name.startsWith(this.prefix)) continue;
        const keys = [...(live.get(name.slice(this.prefix.length)) ?? [])];
        if (keys.length) await this.client.delete(name, { wait: true, filter: { must_not: [keyIn(keys)] } });
        else await this.client.deleteCollection(name);
      }
      this.prepared.clear();
    });
  }

  private async query(
    collection: string,
    contents: readonly Content[],
    query: Vector,
    limit: number,
  ): Promise<Hit[]> {
    const [using, vector] = named(query);
    const { points } = await this.client.query(collection, {
      using,
      query: vector,
      filter: only(contents),
      params: { exact: true },
      score_threshold: 0.5,
      with_payload: true,
      limit,
    });
    return points.map((point) => {
      const { key, ...chunk } = payload.parse(point.payload);
      return { key, chunk, score: point.score };
    });
  }

  private async holdsAll(collection: string, contents: readonly Content[]): Promise<boolean> {
    const { count } = await this.client.count(collection, { filter: only(contents), exact: true });
    return count === sum(contents.map(({ points }) => points));
  }

  private async partlyHeld(collection: string, contents: readonly Content[]): Promise<Content[]> {
    await this.indexKeys(collection);
    const held = new Map<unknown, number>();
    for (const batch of batches(contents, keysPerRequest)) {
      const request = { key: 'key', filter: only(batch), limit: batch.length, exact: true };
      for (const { value, count } of (await this.client.facet(collection, request)).hits)
        held.set(value, count);
    }
    return contents.filter(({ key, points }) => held.get(key) !== points);
  }

  private async prepare(collection: string, sample: Vector): Promise<void> {
    if (this.prepared.has(collection)) return;
    const vectors: Schemas['CreateCollection'] = isSparse(sample)
      ? { sparse_vectors: { sparse: {} } }
      : { vectors: { dense: { size: sample.values.length, distance: 'Dot' } } };
    await this.client.createCollection(collection, { ...vectors, hnsw_config: { m: 0 } }).catch((error) => {
      if (statusOf(error) !== 409) throw error;
    });
    await this.indexKeys(collection);
    this.prepared.add(collection);
  }

  private async indexKeys(collection: string): Promise<void> {
    await this.client.createPayloadIndex(collection, {
      wait: true,
      field_name: 'key',
      field_schema: 'keyword',
    });
  }

  private calling<T>(work: () => Promise<T>): Promise<T> {
    return work().catch((error: unknown) => {
      throw explain(error, this.name);
    });
  }
}

function keyIn(keys: string[]): Schemas['Condition'] {
  return { key: 'key', match: { any: keys } };
}

function only(contents: readonly Content[]): Schemas['Filter'] {
  return { must: [keyIn(contents.map(({ key }) => key))] };
}

function named({ ids, values }: Vector): [string, number[] | Schemas['SparseVector']] {
  return isSparse({ ids, values })
    ? ['sparse', { indices: [...ids], values: [...values] }]
    : ['dense', [...values]];
}

/** The id follows from the content, so writing a point again replaces it. Key and position fill a UUID. */
function pointStruct({
  key,
  position,
  point,
}: {
  key: string;
  position: number;
  point: Point;
}): Schemas['PointStruct'] {
  return {
    id: key + position.toString(16).padStart(32 - key.length, '0'),
    vector: Object.fromEntries([named(point)]),
    payload: { key, ...point.chunk },
  };
}
