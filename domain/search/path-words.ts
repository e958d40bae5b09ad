import { rarity } from './bm25.js';
import { listUnder } from './list-under.js';
import { roleOf } from './roles.js';
import { countTerms } from './terms.js';

/** File names that say nothing themselves, so the folder's name is used. */
const namesakes = ['__init__', 'index', 'mod'];

/** Matches a query's words with the names of files and their folders, which no content's vector can hold. */
export class PathWords {
  private readonly byTerm = new Map<string, { path: string; weight: number }[]>();
  private readonly inSources = new Map<string, number>();
  private sources = 0;

  constructor(paths: readonly string[]) {
    for (const path of paths) {
      const parts = path.replace(/(?<=[^/])\.\w+$/, '').split('/');
      if (parts.length > 1 && namesakes.includes(parts.at(-1) ?? '')) parts.pop();
      const [own, isSource] = [countTerms(parts.at(-1) ?? ''), roleOf(path) === 'source'];
      if (isSource) this.sources++;
      for (const term of countTerms(parts.join(' ')).keys()) {
        listUnder(this.byTerm, term, { path, weight: own.has(term) ? own.size ** -0.5 : 1 });
        if (isSource) this.inSources.set(term, (this.inSources.get(term) ?? 0) + 1);
      }
    }
  }

  /** About 1 for a path that has a rare word of the query's title. */
  match(stress: ReadonlyMap<string, number>): Map<string, number> {
    const scores = new Map<string, number>();
    for (const [term, stressed] of stress) {
      const worth = (stressed * rarity(this.sources + 1, this.inSources.get(term) ?? 1)) / 10;
      for (const { path, weight } of this.byTerm.get(term) ?? []) {
        scores.set(path, (scores.get(path) ?? 0) + worth * weight);
      }
    }
    return scores;
  }
}
