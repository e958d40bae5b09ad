/** The registry of kinds for Node. Each entry point imports it once. The browser's is views.ts. */
import { registerKind } from '../activities/kind.js';
import { ops } from './ops/index.js';
import { patch } from './patch/index.js';
import { task } from './task/index.js';
import { triage } from './triage/index.js';
// These give the published types each kind's own, since a declaration file keeps only such bare imports.
import './ops/schema/index.js';
import './patch/schema/index.js';
import './task/schema/index.js';
import './triage/schema/index.js';

for (const kind of [patch, triage, ops, task]) registerKind(kind);
