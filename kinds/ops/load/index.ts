import type { OpsCase } from '../schema/case.js';
import { writtenTask } from './written-task.js';
import type { CaseFormat } from '../../../adapters/suite-files/case-reader.js';
import { TaskReader } from './task-reader.js';

export const opsFormat: CaseFormat<OpsCase> = {
  telltales: ['script', 'verifier', 'expect', 'setup', 'cleanup', 'cliExpect', 'isolation'],
  folderFile: 'task.yaml',
  written: writtenTask,
  agents: ['bin'],
  reader: (context) => new TaskReader(context),
};
