import { z } from 'zod';
import { graderInput, graderOutput } from '../../domain/runs/grader-messages.js';
import { writtenSuite } from '../../domain/suite/suite.js';
import { loadFormats } from './formats.js';

/** Draft 7 is the latest that the common YAML editors read in full. */
function toJsonSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any', reused: 'ref' });
}

/** The published schemas, by the name of each one's file. */
export async function jsonSchemas(): Promise<Record<string, object>> {
  const anyCase = z.union((await loadFormats()).map(({ written }) => written));
  return {
    case: { title: 'Retrial case', ...toJsonSchema(z.union([anyCase, z.array(anyCase)])) },
    suite: { title: 'Retrial suite', ...toJsonSchema(writtenSuite()), patternProperties: { '^x-': {} } },
    'grader-input': { title: 'What a Retrial grader reads', ...toJsonSchema(graderInput) },
    'grader-output': { title: 'What a Retrial grader prints', ...toJsonSchema(graderOutput) },
  };
}
