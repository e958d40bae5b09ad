/** The registry of kinds for Node. Each entry point imports it once. The browser's is views.ts. */
import { registerKind } from '../activities/kind.js';
import { ops } from './ops/index.js';
import { patch } from './patch/index.js';
import { triage } from './triage/index.js';

for (const kind of [patch, triage, ops]) registerKind(kind);
