import { randomBytes } from 'node:crypto';
import type { Services } from '../../adapters/services.js';
import { ConflictError, InputError } from '../../domain/problems.js';
import type { FrozenSuite, RunRecord } from '../../domain/runs/run.js';
import { orderFor } from '../../domain/runs/run.js';
import { handle } from '../../domain/suite/fields.js';

/** Lets a command refuse a wrong or taken id before it does any slow work. */
export async function checkRunId({ runs }: Services, id: string | undefined): Promise<void> {
  if (id === undefined) return;
  const [issue] = handle.safeParse(id).error?.issues ?? [];
  if (issue) throw new InputError([{ field: '--id', message: issue.message }]);
  if (!(await runs.find(id))) return;
  const fix = `Choose another id, or go on with that run: retrial resume ${id}`;
  throw new ConflictError([{ message: `There is already a run named ${id}.`, fix }]);
}

type RunFields = FrozenSuite & Partial<Omit<RunRecord, 'format' | 'createdAt'>>;

export function newRecord(fields: RunFields): RunRecord {
  const createdAt = new Date().toISOString();
  return {
    format: 1,
    order: orderFor(fields.suite),
    ...fields,
    id: fields.id ?? newRunId(fields.suite.name, createdAt),
    createdAt,
  };
}

/** Records a run in the store. It starts nothing. */
export async function createRun(services: Services, fields: RunFields): Promise<RunRecord> {
  await checkRunId(services, fields.id);
  const record = newRecord(fields);
  await services.runs.create(record);
  return record;
}

/** rag-or-not-20260314-0926-a3f9 */
function newRunId(suiteName: string, createdAt: string): string {
  const words = suiteName.toLowerCase().match(/[a-z0-9]+/g) ?? ['run'];
  const minute = createdAt.slice(0, 16).replace(/[-:]/g, '').replace('T', '-');
  return `${words.join('-').slice(0, 40)}-${minute}-${randomBytes(2).toString('hex')}`;
}
