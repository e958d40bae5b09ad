import type { KindRunner } from '../../../activities/kind.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { type TaskCase, type TaskEvidence, taskEvidence } from '../schema/case.js';
import { taskSchema } from '../schema/index.js';
import { openTask, referenceOf } from './environment.js';
import { gradeTask } from './grade.js';
import { gradeHarbor, imagesKey, openHarbor, prepareImages } from './harbor/index.js';
import { restoreWorkspace } from './workspace.js';

function lacksReference(task: TaskCase): string | undefined {
  if (task.harbor)
    return task.harbor.steps.every(({ solution }) => solution) ? undefined : 'it has no solution/solve.sh';
  return (task.solution ?? referenceOf(task)) === undefined ? 'it has no reference' : undefined;
}

export const taskRunner: KindRunner<TaskCase, TaskEvidence> = {
  evidence: taskEvidence,
  // No replay can run the verifiers that stood between one step and the next.
  replayable: ({ harbor }) => harbor?.steps[0].name === undefined,
  demands: (task, variant) => ({
    checkout: task.harbor && imagesKey(task.harbor),
    machine: taskSchema.runsCommands(task) || agentOf(variant).runs === 'sandbox',
    oneCall: !task.shell,
  }),
  checkout: async ({ harbor }, context) => harbor && prepareImages(harbor, context),
  open: (task, context) => (task.harbor ? openHarbor(task.harbor, context) : openTask(task, context)),
  async grade(task, evidence, context) {
    const lack = context.variant.agent === 'reference' && lacksReference(task);
    if (lack) return { outcome: 'unscored', reason: lack };
    const grade = task.harbor
      ? gradeHarbor(task.harbor, evidence.steps ?? [])
      : await gradeTask(task, evidence, context);
    if (grade.outcome === 'fail' && grade.findings?.kind === 'task')
      grade.findings.failure = context.ending.stop.reason === 'answered' ? 'wrong_answer' : 'unfinished';
    return grade;
  },
  restoreWorkspace,
  lacksReference,
};
