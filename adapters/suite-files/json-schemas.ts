import { z } from 'zod';
import { writtenSuite } from '../../domain/suite/suite.js';
import { loadFormats } from './formats.js';

/** Draft 7 is the latest that the common YAML editors read in full. */
function toJsonSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any', reused: 'ref' });
}

/** What editors check suites and case files against, by the name of each schema's file. */
export async function jsonSchemas(): Promise<Record<'suite' | 'case', object>> {
  const anyCase = z.union((await loadFormats()).map(({ written }) => written));
  return {
    case: { title: 'Retrial case', ...toJsonSchema(z.union([anyCase, z.array(anyCase)])) },
    suite: { title: 'Retrial suite', ...toJsonSchema(writtenSuite()), patternProperties: { '^x-': {} } },
  };
}
