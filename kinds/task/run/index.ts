import type { KindRunner } from '../../../activities/kind.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { type TaskCase, type TaskEvidence, taskEvidence } from '../schema/case.js';
import { taskSchema } from '../schema/index.js';
import { openTask, referenceOf } from './environment.js';
import { gradeTask } from './grade.js';
import { restoreWorkspace } from './workspace.js';

function lacksReference(task: TaskCase): string | undefined {
  return (task.solution ?? referenceOf(task)) === undefined ? 'it has no reference' : undefined;
}

export const taskRunner: KindRunner<TaskCase, TaskEvidence> = {
  evidence: taskEvidence,
  replayable: true,
  demands: (task, variant) => ({
    machine: taskSchema.runsCommands(task) || agentOf(variant).runs === 'sandbox',
    oneCall: !task.shell,
  }),
  open: openTask,
  async grade(task, evidence, context) {
    const lack = context.variant.agent === 'reference' && lacksReference(task);
    if (lack) return { outcome: 'unscored', reason: lack };
    const grade = await gradeTask(task, evidence, context);
    if (grade.outcome === 'fail' && grade.findings?.kind === 'task')
      grade.findings.failure = context.ending.stop.reason === 'answered' ? 'wrong_answer' : 'unfinished';
    return grade;
  },
  restoreWorkspace,
  lacksReference,
};
