import type { KindSchema } from '../../../domain/kind-parts.js';
import { binAgent } from './bin-agent.js';
import { type OpsCase, opsCase } from './case.js';
import { opsFindings } from './findings.js';
import { opsSuiteFields, opsVariantFields } from './settings.js';

const agents = { bin: { spec: binAgent, runs: 'host' } } as const;

declare module '../../../domain/kinds.js' {
  interface KindTypes {
    ops: {
      case: typeof opsCase;
      findings: typeof opsFindings;
      suiteFields: typeof opsSuiteFields;
      variantFields: typeof opsVariantFields;
      agent: (typeof agents)[keyof typeof agents]['spec'];
      analysis: never;
    };
  }
}

export const opsSchema: KindSchema<OpsCase> = {
  name: 'ops',
  case: opsCase,
  findings: opsFindings,
  suiteFields: opsSuiteFields,
  variantFields: opsVariantFields,
  agents,
  runsCommands: () => true,
  describe: ({ steps }) => ({ task: steps.map(({ prompt }) => prompt).join('\n\n') }),
  rerun: { suiteKeys: () => ({ search: 'none', files: 'none' }) },
};
