/** The pieces that routes are described with. */
import { z } from 'zod';
import { limits } from '../../domain/limits.js';
import { InputError } from '../../domain/problems.js';
import { problem } from './schemas.js';

const problemContent = { 'application/problem+json': { schema: problem } };

export const problems = {
  '4XX': { description: 'The request was refused, and nothing was started', content: problemContent },
  '5XX': { description: 'The server, the store or Temporal failed', content: problemContent },
};

export function json<Schema extends z.ZodType>(schema: Schema, description: string) {
  return { description, content: { 'application/json': { schema } } };
}

export function eventStream(description: string) {
  return { description, content: { 'text/event-stream': { schema: z.string() } } };
}

export function body<Schema extends z.ZodType>(schema: Schema, required: boolean) {
  return { required, content: { 'application/json': { schema } } };
}

export const runParams = z.object({ runId: z.string() });

export const suiteFields = {
  suite: z
    .union(
      [
        z
          .string()
          .min(1)
          .regex(/^[^\0]*$/),
        z.looseObject({}),
      ],
      { error: "expected a suite's path, or the suite itself" },
    )
    .describe("A path on the server, or the suite itself, as the package's schemas/suite.json describes it"),
  folder: z
    .string()
    .regex(/^[^\0]*$/)
    .optional()
    .describe("Where such a suite's paths start from. The server's folder by default"),
};

export function suiteSource(
  suite: string | object,
  folder = '.',
): string | { value: unknown; folder: string } {
  return typeof suite === 'string' ? suite : { value: suite, folder };
}

export const attemptQuery = z.strictObject({
  case: z.string().normalize(),
  variant: z.string().normalize(),
  attempt: z.coerce.number().int().min(1).max(limits.attemptsPerRun).default(1),
});

export function repeatable(description: string) {
  return z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe(`${description} (repeatable)`)
    .transform((given) => [given ?? []].flat());
}

export const whereQuery = { where: repeatable('LABEL=VALUE: only the cases with this label') };

/** Reads repeated NAME=VALUE parameters. */
export function pairsOf(field: string, texts: string[]): Record<string, string> {
  const pairs = texts.map((text) => {
    const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    if (name === undefined)
      throw new InputError([{ field, message: `expected NAME=VALUE, found "${text}"` }]);
    return [name, value] as const;
  });
  if (new Map(pairs).size < pairs.length) throw new InputError([{ field, message: 'gives one name twice' }]);
  return Object.fromEntries(pairs);
}
