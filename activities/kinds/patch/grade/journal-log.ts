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
  const cutBytes = execution.cutBytes + output.cutBytes || undefined;
  await journal.append({
    type: 'output',
    source,
    text: output.text(),
    exitCode: execution.run.exitCode,
    cutBytes,
  });
}
