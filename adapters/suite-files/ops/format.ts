import type { OpsCase } from '../../../domain/ops/case.js';
import { writtenTask } from '../../../domain/ops/written-task.js';
import type { CaseFormat } from '../case-reader.js';
import { TaskReader } from './task-reader.js';

export const opsFormat: CaseFormat<OpsCase> = {
  telltales: ['script', 'verifier', 'expect', 'setup', 'cleanup', 'cliExpect', 'isolation'],
  folderFile: 'task.yaml',
  written: writtenTask,
  agents: ['bin'],
  reader: (context) => new TaskReader(context),
};
