/** The registry of case formats. */
import type { KindName } from '../../domain/kinds.js';
import { nearest } from '../../domain/suite/suggest.js';
import type { CaseFormat } from './case-reader.js';
import { withPullCases } from '../../kinds/patch/load/github/pull-cases.js';

const registry: Record<KindName, () => Promise<CaseFormat>> = {
  patch: async () => withPullCases((await import('../../kinds/patch/load/index.js')).patchFormat),
  triage: async () => (await import('../../kinds/triage/load/index.js')).triageFormat,
  ops: async () => (await import('../../kinds/ops/load/index.js')).opsFormat,
};

export interface KindFormat extends CaseFormat {
  readonly kind: KindName;
}

export function loadFormats(): Promise<KindFormat[]> {
  const kinds = Object.keys(registry) as KindName[];
  return Promise.all(kinds.map(async (kind) => ({ ...(await registry[kind]()), kind })));
}

export interface Recognition {
  format: KindFormat;
  /** Whether it is a case even where nobody said so. A lone key such as `repo` is in many other files. */
  certain: boolean;
}

/** Tells a mapping's kind from its keys. A misspelt key counts too, so that the case is refused, not missed. */
export function recognise(keys: string[], fileName: string, formats: KindFormat[]): Recognition | undefined {
  const [best] = formats
    .map((format) => {
      const exact = keys.filter((key) => format.telltales.includes(key)).length;
      const near = exact > 1 ? exact : keys.filter((key) => nearest(key, format.telltales)).length;
      const named = format.folderFile === fileName;
      return { format, exact, near, named };
    })
    .filter(({ near, named }) => near > 0 || named)
    .sort((a, b) => b.exact - a.exact || b.near - a.near || Number(b.named) - Number(a.named));
  return best && { format: best.format, certain: best.named || best.near + Number(keys.includes('id')) > 1 };
}
