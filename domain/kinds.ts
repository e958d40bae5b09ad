/** The registry of case kinds: what each adds to cases, results, suites and variants. */
import { z } from 'zod';
import { opsCase } from '../kinds/ops/schema/case.js';
import { opsFindings } from '../kinds/ops/schema/findings.js';
import { opsAgents, opsSuiteFields, opsVariantFields } from '../kinds/ops/schema/settings.js';
import { patchCase } from '../kinds/patch/schema/case.js';
import { patchFindings } from '../kinds/patch/schema/findings.js';
import { patchAgents, patchSuiteFields, patchVariantFields } from '../kinds/patch/schema/settings.js';
import { triageCase } from '../kinds/triage/schema/case.js';
import { triageFindings } from '../kinds/triage/schema/findings.js';
import { triageAgents, triageSuiteFields, triageVariantFields } from '../kinds/triage/schema/settings.js';

export const kindName = z.enum(['patch', 'triage', 'ops']);

/** A case as frozen in the store: complete, with no need of the files it was read from. */
export const frozenCase = z.discriminatedUnion('kind', [patchCase, triageCase, opsCase]);

/** What a grader found, beyond the outcome. Small: long output belongs in the trace. */
export const findings = z.discriminatedUnion('kind', [patchFindings, triageFindings, opsFindings]);

export const kindSuiteFields = { ...patchSuiteFields, ...triageSuiteFields, ...opsSuiteFields };
export const kindVariantFields = { ...patchVariantFields, ...triageVariantFields, ...opsVariantFields };
export const kindAgents = [...patchAgents, ...triageAgents, ...opsAgents] as const;

export type KindName = z.infer<typeof kindName>;
export type Case = z.infer<typeof frozenCase>;
