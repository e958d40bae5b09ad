import type { Chunk } from './chunks.js';
import { definitionTerm } from './file-terms.js';
import { compareText, type Hit } from './hits.js';
import { listUnder } from './list-under.js';
import type { Query } from './query.js';
import type { Role } from './roles.js';

export interface Candidate {
  path: string;
  key: string;
  role: Role;
  embedded: boolean;
}

/** What was found for a query. Hits are by content, best first, and the maps are by path. */
export interface Evidence {
  files: Hit[];
  chunks: Hit[];
  /** Scored in the units of `Query.definitions`. */
  definitions: Hit[];
  /** Scored from 0 to 1. */
  similar: Hit[];
  pathWords: ReadonlyMap<string, number>;
  mentions: ReadonlyMap<string, number>;
}

export interface RankedFile<F> {
  file: F;
  score: number;
  signals: Record<string, number>;
  chunks: (Chunk & { score: number })[];
}

export const W: Record<string, number> = {
  file: 4.5,
  chunk: 2.5,
  more: 1.5,
  definitions: 1.5,
  pathWords: 1,
  mentions: 4,
  similar: 2,
  moreSimilar: 1,
  tests: 0,
};
export const R = { prior: 0.5, context: 0.5, kw: 4, vec: 2, named: 2, decay: 0.9 };

export function rank<F extends Candidate>(
  files: readonly F[],
  query: Query,
  evidence: Evidence,
): RankedFile<F>[] {
  const priorOf = ({ role }: Candidate): number => (role === 'source' ? 1 : R.prior);
  const byKey = (hits: Hit[]) => {
    const lists = new Map<string, Hit[]>();
    for (const hit of hits) listUnder(lists, hit.key, hit);
    return lists;
  };
  const [whole, chunks, definitions, similar] = [
    evidence.files,
    evidence.chunks,
    evidence.definitions,
    evidence.similar,
  ].map(byKey) as [Map<string, Hit[]>, Map<string, Hit[]>, Map<string, Hit[]>, Map<string, Hit[]>];
  const top = (lists: Map<string, Hit[]>) =>
    files.reduce((most, file) => Math.max(most, priorOf(file) * (lists.get(file.key)?.[0]?.score ?? 0)), 1);
  const [topFile, topChunk] = [top(whole), top(chunks)];
  const stems = new Map<string, number>();
  for (const f of files)
    if (f.role === 'test' && whole.has(f.key)) {
      const stem = f.path.replace(/^.*\/|\..*$/g, '').replace(/^test_|_test$/, '');
      stems.set(stem, Math.max(stems.get(stem) ?? 0, (whole.get(f.key)?.[0]?.score ?? 0) + 0));
    }
  const topTest = Math.max(1, ...stems.values());
  return files
    .flatMap((file) => {
      const at = (lists: Map<string, Hit[]>, n: number) => lists.get(file.key)?.[n]?.score ?? 0;
      const signals: Record<string, number> = {
        file: at(whole, 0) / topFile,
        chunk: at(chunks, 0) / topChunk,
        more: (at(chunks, 1) + at(chunks, 2)) / 2 / topChunk,
        definitions: Math.log1p(at(definitions, 0)),
        pathWords: evidence.pathWords.get(file.path) ?? 0,
        mentions: evidence.mentions.get(file.path) ?? 0,
        similar: at(similar, 0),
        moreSimilar: (at(similar, 1) + at(similar, 2)) / 2,
        tests:
          file.role === 'source'
            ? ((stems.get(file.path.replace(/^.*\/|\..*$/g, '')) ?? 0) / topTest) ** 2
            : 0,
      };
      const score = priorOf(file) * Object.entries(signals).reduce((t, [k, v]) => t + v * (W[k] ?? 0), 0);
      if (!(score > 0)) return [];
      const own = new Map<number, Chunk & { score: number }>();
      for (const [lists, weight] of [
        [chunks, R.kw / topChunk],
        [similar, R.vec],
      ] as const)
        for (const { chunk, score } of lists.get(file.key) ?? []) {
          const named = Math.max(
            ...[1, 2].map(
              (n) => query.definitions.get(definitionTerm(chunk.symbol.split('.').slice(-n).join('.'))) ?? 0,
            ),
          );
          own.set(chunk.startLine, {
            ...chunk,
            score: (own.get(chunk.startLine)?.score ?? R.named * named) + weight * score,
          });
        }
      return [
        {
          file,
          score,
          signals,
          chunks: [...own.values()]
            .sort((a, b) => b.score - a.score)
            .map((c, n) => ({ ...c, score: (R.context * score + priorOf(file) * c.score) * R.decay ** n })),
        },
      ];
    })
    .sort((a, b) => b.score - a.score || compareText(a.file.path, b.file.path));
}
