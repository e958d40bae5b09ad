/** The registry of kinds for the browser. Node's is index.ts. */
import type { KindView } from '../clients/web/attempt/kind-view.js';
import type { Findings, KindName } from '../domain/kinds.js';
import { opsView } from './ops/view/index.js';
import { patchView } from './patch/view/index.js';
import { taskView } from './task/view/index.js';
import { triageView } from './triage/view/index.js';

const views: Partial<Record<KindName, KindView>> = {
  patch: patchView,
  triage: triageView,
  ops: opsView,
  task: taskView,
};

export function viewOf({ kind }: Findings): KindView | undefined {
  return views[kind];
}
