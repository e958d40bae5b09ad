import { Output } from '../../../../adapters/sandbox/output.js';
import type { Execution } from './run-tests.js';

const keptBytes = 64_000;

/** What the trace keeps of a run of the tests. */
export function logOf(execution: Execution): { text: string; cutBytes?: number } {
  const output = new Output(keptBytes);
  output.add(Buffer.from(execution.log));
  // A runner that writes a report may print nothing.
  for (const { names, status, message } of execution.run.results) {
    if (status === 'failed' && message) output.add(Buffer.from(`\nFailed: ${names[0]}\n${message}\n`));
  }
  return { text: output.text(), cutBytes: execution.cutBytes + output.cutBytes || undefined };
}
