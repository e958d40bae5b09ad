import type { OpsCase } from '../schema/case.js';
import { clusterFor, isShared } from '../schema/settings.js';
import { gradeTask, type OpsEvidence, opsEvidence } from './verdict.js';
import type { CaseKind } from '../../../activities/kind.js';
import { binAgent } from './bin-agent.js';
import { lacksSolution, openStage } from './environment.js';

export const opsKind: CaseKind<OpsCase, OpsEvidence> = {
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
