import { fromRaw } from '../../adapters/git/git.js';
import { aligned } from '../../adapters/search/database.js';
import type { Waiting } from '../../adapters/search/embeddings/embedder.js';
import { type Evidence, rescaled } from '../../domain/search/evidence.js';
import type { Hit } from '../../domain/search/hits.js';
import { type Content, contentsOf, type IndexedFile, shelves } from '../../domain/search/manifest.js';
import { Mentions } from '../../domain/search/mentions.js';
import { PathWords } from '../../domain/search/path-words.js';
import { type Query, readQuery } from '../../domain/search/query.js';
import { type Candidate, type RankedFile, rank } from '../../domain/search/ranking.js';
import { roleOf } from '../../domain/search/roles.js';
import { TermCounts } from '../../domain/search/term-counts.js';
import { meanWeight, queryVector, type Vector } from '../../domain/search/vectors.js';
import { sum } from '../../domain/statistics/descriptive.js';
import type { OpenIndex } from './open-index.js';

export type SearchedFile = Pick<IndexedFile, 'rawPath'> & Candidate;

/** How many hits each look-up brings back. */
const depth = 300;
const noKeywords = { files: [], chunks: [], definitions: [], pathWords: new Map(), mentions: new Map() };

/** Answers queries from one index. The backend takes dot products, and all else is the same for every backend. */
export class Searcher {
  private readonly files: SearchedFile[];
  private readonly counts: TermCounts;
  private readonly pathWords: PathWords;
  private readonly mentions: Mentions;
  /** Source files are looked up apart, so that tests and docs cannot crowd them out. */
  private readonly groups: Map<string, Content[]>[];
  private readonly all: Map<string, Content[]>;

  constructor(private readonly index: OpenIndex) {
    const { files, termCounts, space } = index.manifest;
    // No spread here: V8 would give each file a shape of its own, and ranking would take twice as long.
    this.files = files.map(({ rawPath, key }) => ({
      rawPath,
      key,
      path: fromRaw(rawPath),
      role: roleOf(rawPath),
    }));
    const table = new Uint32Array(aligned(Buffer.from(termCounts.table, 'base64')));
    this.counts = new TermCounts(termCounts.files, table);
    const paths = this.files.map(({ path }) => path);
    [this.pathWords, this.mentions] = [new PathWords(paths), new Mentions(paths)];
    const sources = new Set(this.files.filter(({ role }) => role === 'source').map(({ key }) => key));
    this.groups = [true, false].map((isSource) =>
      contentsOf(
        files.filter(({ key }) => sources.has(key) === isSource),
        undefined,
      ),
    );
    this.all = contentsOf(files, space);
  }

  /** The files that match, best first, each with its chunks that do. */
  async search(text: string, waiting: Waiting): Promise<RankedFile<SearchedFile>[]> {
    const query = readQuery(text, this.counts);
    const keywords = this.index.mode === 'vector' ? noKeywords : await this.byKeywords(query);
    return rank(this.files, query, { ...keywords, similar: await this.byMeaning(query, waiting) });
  }

  private async byKeywords(query: Query): Promise<Omit<Evidence, 'similar'>> {
    const definitions = await this.lookUp(shelves.files, query.definitions);
    const total = sum([...query.definitions.values()]);
    return {
      files: await this.lookUp(shelves.files, query.inFiles),
      chunks: await this.lookUp(shelves.chunks, query.inChunks),
      definitions: definitions.map((hit) => ({ ...hit, score: meanWeight(hit.score) * total })),
      pathWords: this.pathWords.match(query.stress),
      mentions: this.mentions.in(query.text),
    };
  }

  private async lookUp(shelf: string, weights: ReadonlyMap<string, number>): Promise<Hit[]> {
    if (weights.size === 0) return [];
    const vector = queryVector(weights);
    const asked = this.groups.map((group) => group.get(shelf)).filter((contents) => contents !== undefined);
    return (
      await Promise.all(asked.map((contents) => this.index.backend.best(shelf, contents, vector, depth)))
    ).flat();
  }

  private async byMeaning({ text }: Query, waiting: Waiting): Promise<Hit[]> {
    const { space, backend } = this.index;
    if (!space) return [];
    const shelf = shelves.embeddings(space.id);
    const [contents, digest] = [this.all.get(shelf), space.textFor('query', text)];
    if (!contents || !digest) return [];
    const { vectors } = await space.embed([digest], waiting);
    return rescaled(await backend.best(shelf, contents, vectors[0] as Vector, depth), depth);
  }
}
