import { Output } from '../../../../adapters/sandbox/output.js';
import type { GradeContext } from '../../../context.js';
import type { Execution } from './run-tests.js';

const keptBytes = 64_000;

export async function journalLog(
  source: string,
  execution: Execution,
  { journal }: GradeContext,
): Promise<void> {
  const output = new Output(keptBytes);
  output.add(Buffer.from(execution.log));
  // A runner that writes a report may print nothing.
  for (const { names, status, message } of execution.run.results) {
    if (status === 'failed' && message) output.add(Buffer.from(`\nFailed: ${names[0]}\n${message}\n`));
  }
  const cutBytes = execution.cutBytes + output.cutBytes || undefined;
  await journal.append({
    type: 'output',
    source,
    text: output.text(),
    exitCode: execution.run.exitCode,
    cutBytes,
  });
}
