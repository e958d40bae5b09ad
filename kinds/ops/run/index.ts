import type { KindRunner } from '../../../activities/kind.js';
import type { OpsCase } from '../schema/case.js';
import { clusterFor, isShared } from '../schema/settings.js';
import { binAgent } from './bin-agent.js';
import { lacksSolution, openEnvironment } from './environment.js';
import { gradeTask, type OpsEvidence, opsEvidence } from './verdict.js';

export const opsRunner: KindRunner<OpsCase, OpsEvidence> = {
  evidence: opsEvidence,
  replayable: () => false,
  agents: { bin: binAgent },
  demands: (testCase, _, suite) => ({
    machine: true,
    locks: isShared(clusterFor(testCase, suite.cluster)) ? [`task:${testCase.id}`] : [],
  }),
  open: openEnvironment,
  grade: async (testCase, evidence) => gradeTask(testCase, evidence),
  lacksReference: lacksSolution,
};
