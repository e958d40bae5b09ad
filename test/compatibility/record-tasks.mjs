// node test/compatibility/record-tasks.mjs NAME
// Like record.mjs, for tasks, batches, imports, forks and early stops. It needs Podman.
import { runnerImport } from 'vite';

const { record } = (await runnerImport('./test/compatibility/task-recording.ts')).module;
await record(`test/compatibility/task-fixtures/${process.argv[2]}`);
