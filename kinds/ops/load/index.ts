import type { CaseFormat } from '../../../adapters/suite-files/case-reader.js';
import type { OpsCase } from '../schema/case.js';
import { TaskReader } from './task-reader.js';
import { writtenTask } from './written-task.js';

export const opsFormat: CaseFormat<OpsCase> = {
  identifyingKeys: ['script', 'verifier', 'expect', 'setup', 'cleanup', 'cliExpect', 'isolation'],
  folderFile: 'task.yaml',
  written: writtenTask,
  reader: (context) => new TaskReader(context),
};
