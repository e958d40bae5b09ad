import type { CaseKind } from '../../../activities/kind.js';
import type { OpsCase } from '../schema/case.js';
import { clusterFor, isShared } from '../schema/settings.js';
import { binAgent } from './bin-agent.js';
import { lacksSolution, openStage } from './environment.js';
import { gradeTask, type OpsEvidence, opsEvidence } from './verdict.js';

export const opsRunner: CaseKind<OpsCase, OpsEvidence> = {
  evidence: opsEvidence,
  replayable: false,
  agents: { bin: binAgent },
  demands: (task, _, suite) => ({
    machine: true,
    locks: isShared(clusterFor(task, suite.cluster)) ? [`task:${task.id}`] : [],
  }),
  open: openStage,
  grade: async (task, evidence) => gradeTask(task, evidence),
  lacksReference: lacksSolution,
};
