import type { OpsCase } from '../../../domain/ops/case.js';
import { clusterFor, isShared } from '../../../domain/ops/settings.js';
import { gradeTask, type OpsEvidence, opsEvidence } from '../../../domain/ops/verdict.js';
import type { CaseKind } from '../case-kind.js';
import { binAgent } from './bin-agent.js';
import { lacksSolution, openStage } from './stage.js';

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
