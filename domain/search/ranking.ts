/** Fuses the evidence by a weighted sum. Fusing by rank would forget how far ahead a hit is. */
import { sum } from '../statistics/descriptive.js';
import type { Evidence } from './evidence.js';
import { definitionTermsOf } from './file-terms.js';
import { compareText, type Hit } from './hits.js';
import { listUnder } from './list-under.js';
import type { Query } from './query.js';
import type { Role } from './roles.js';

export interface Candidate {
  path: string;
  key: string;
  role: Role;
}

type ScoredChunk = Omit<Hit, 'key'>;

export interface RankedFile<F> {
  file: F;
  score: number;
  chunks: ScoredChunk[];
}

/** A chunk is ranked by its file's score and its own. Each further chunk of one file counts for less. */
const ofChunk = { file: 0.5, words: 4, similar: 2, named: 2, further: 0.9 };
/** The weight of tests and docs, which repeat an issue's words more often than the faulty code does. */
const aside = 0.5;
/** Stands for a file that matches only as a whole, or by its path. */
const opening: ScoredChunk = { chunk: { symbol: '', startLine: 1, endLine: 40 }, score: 0 };

export function rank<F extends Candidate>(
  files: readonly F[],
  query: Query,
  evidence: Evidence,
): RankedFile<F>[] {
  const hits = [evidence.files, evidence.chunks, evidence.definitions, evidence.similar].flat();
  const found = new Set(hits.map(({ key }) => key));
  const matching = files.filter(
    ({ key, path }) => found.has(key) || evidence.pathWords.has(path) || evidence.mentions.has(path),
  );
  const priorOf = ({ role }: Candidate): number => (query.roles.includes(role) ? 1 : aside);
  const asShares = (hits: Hit[]): ((key: string) => Hit[]) => {
    const of = byKey(hits);
    const top = matching.reduce((most, file) => Math.max(most, priorOf(file) * bestIn(of(file.key))), 1);
    return byKey(hits.map(({ key, chunk, score }) => ({ key, chunk, score: score / top })));
  };
  const [whole, words] = [asShares(evidence.files), asShares(evidence.chunks)];
  const [definitions, similar] = [byKey(evidence.definitions), byKey(evidence.similar)];

  const ranked = matching.map((file) => {
    const { key, path } = file;
    const merit =
      4.5 * bestIn(whole(key)) +
      2.5 * bestIn(words(key)) +
      1.5 * runnersUp(words(key)) +
      2 * bestIn(similar(key)) +
      1 * runnersUp(similar(key)) +
      1.5 * Math.log1p(bestIn(definitions(key))) +
      1 * (evidence.pathWords.get(path) ?? 0) +
      4 * (evidence.mentions.get(path) ?? 0);
    const chunks = chunksFrom(words(key), similar(key), query).map(({ chunk, score }, place) => ({
      chunk,
      score: priorOf(file) * (ofChunk.file * merit + score) * ofChunk.further ** place,
    }));
    return { file, score: priorOf(file) * merit, chunks };
  });
  return ranked.sort((a, b) => b.score - a.score || compareText(a.file.path, b.file.path));
}

function chunksFrom(words: Hit[], similar: Hit[], { definitions }: Query): ScoredChunk[] {
  if (words.length + similar.length === 0) return [opening];
  const byLine = new Map<number, ScoredChunk>();
  const add = ({ chunk, score }: Hit, weight: number): void => {
    const named = Math.max(...definitionTermsOf(chunk.symbol).map((term) => definitions.get(term) ?? 0));
    const before = byLine.get(chunk.startLine)?.score ?? ofChunk.named * named;
    byLine.set(chunk.startLine, { chunk, score: before + weight * score });
  };
  for (const hit of words) add(hit, ofChunk.words);
  for (const hit of similar) add(hit, ofChunk.similar);
  return [...byLine.values()].sort((a, b) => b.score - a.score);
}

function byKey(hits: readonly Hit[]): (key: string) => Hit[] {
  const lists = new Map<string, Hit[]>();
  for (const hit of hits) listUnder(lists, hit.key, hit);
  return (key) => lists.get(key) ?? [];
}

function bestIn(hits: readonly Hit[]): number {
  return hits[0]?.score ?? 0;
}

function runnersUp(hits: readonly Hit[]): number {
  return sum(hits.slice(1, 3).map(({ score }) => score)) / 2;
}
