// node test/compatibility/record.mjs NAME
// Adds a fixture. Do so when a release changes a workflow or a stored format, and never replace an earlier one.
import { runnerImport } from 'vite';

const { record } = (await runnerImport('./test/compatibility/recording.ts')).module;
await record(`test/compatibility/fixtures/${process.argv[2]}`);
