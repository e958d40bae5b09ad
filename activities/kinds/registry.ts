import type { KindName } from '../../domain/kinds.js';
import type { CaseKind } from './case-kind.js';

/** Loaded on first use, so that a run pays only for the kinds it has. */
const kinds: Record<KindName, () => Promise<CaseKind>> = {
  patch: async () => (await import('./patch/kind.js')).patchKind,
  triage: async () => (await import('./triage/kind.js')).triageKind,
  ops: async () => (await import('./ops/kind.js')).opsKind,
};

export function kindOf(name: KindName): Promise<CaseKind> {
  return kinds[name]();
}
