import type { KindName } from '../domain/kinds.js';
import type { CaseKind } from '../activities/kind.js';

/** Loaded on first use, so that a run pays only for the kinds it has. */
const kinds: Record<KindName, () => Promise<CaseKind>> = {
  patch: async () => (await import('./patch/run/index.js')).patchKind,
  triage: async () => (await import('./triage/run/index.js')).triageKind,
  ops: async () => (await import('./ops/run/index.js')).opsKind,
};

export function kindOf(name: KindName): Promise<CaseKind> {
  return kinds[name]();
}
