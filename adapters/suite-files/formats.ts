/** The formats of the kinds' case files, and how one is told from another. */
import { allKinds, type KindName } from '../../domain/kinds.js';
import { nearest } from '../../domain/suite/suggest.js';
import type { CaseFormat } from './case-reader.js';

export interface KindFormat extends CaseFormat {
  readonly kind: KindName;
}

export interface LoadableKind {
  /** Its `load` part, which is imported only by a command that reads a suite. */
  load(): Promise<CaseFormat>;
}

export function loadFormats(): Promise<KindFormat[]> {
  return Promise.all(
    allKinds<LoadableKind>().map(async ({ schema, load }) => ({ ...(await load()), kind: schema.name })),
  );
}

export interface Recognition {
  format: KindFormat;
  /** Whether it is a case even where nobody said so. A lone key such as `repo` is in many other files. */
  certain: boolean;
  /** Whether it has several of the kind's keys to the letter, as a table with columns of its own seldom does. */
  exact: boolean;
}

/** Tells a mapping's kind from its keys. A misspelt key counts too, so that the case is refused, not missed. */
export function recognise(keys: string[], fileName: string, formats: KindFormat[]): Recognition | undefined {
  const sealed = formats.find(({ sealingFile }) => sealingFile === fileName);
  if (sealed) return { format: sealed, certain: true, exact: true };
  const [best] = formats
    .map((format) => {
      const exact = keys.filter((key) => format.identifyingKeys.includes(key)).length;
      const near = exact > 1 ? exact : keys.filter((key) => nearest(key, format.identifyingKeys)).length;
      const named = format.folderFile === fileName;
      return { format, exact, near, named };
    })
    .filter(({ near, named }) => near > 0 || named)
    .sort((a, b) => b.exact - a.exact || b.near - a.near || Number(b.named) - Number(a.named));
  if (!best) return undefined;
  const certain = best.named || best.near + Number(keys.includes('id') && !best.format.hasCommonKeys) > 1;
  return { format: best.format, certain, exact: best.named || best.exact > 1 };
}
