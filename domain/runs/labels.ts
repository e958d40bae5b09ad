/** A person can overrule the tag that a grader gave a failure. The label lies beside the result, which never changes. */
import { z } from 'zod';
import { fromKinds } from '../kinds.js';
import type { AttemptResult } from './result.js';

export const label = z.object({
  format: z.literal(1),
  case: z.string(),
  variant: z.string(),
  attempt: z.int(),
  tag: z.string(),
  by: z.string(),
  note: z.string().optional(),
  at: z.iso.datetime(),
});

export type Label = z.infer<typeof label>;

export const failureTags = fromKinds((schemas) => schemas.flatMap((schema) => schema.failureTags ?? []));

/** The grader's tag and a person's label, for a kind that tags its failures. */
export function tagsOf({ findings }: AttemptResult): {
  failure?: string;
  label?: Pick<Label, 'tag' | 'by' | 'note' | 'at'>;
} {
  return findings && 'failure' in findings ? findings : {};
}

/** The result with a person's label beside the grader's tag. */
export function labelled(result: AttemptResult, given: Label | undefined): AttemptResult {
  if (!given || !tagsOf(result).failure) return result;
  const { tag, by, note, at } = given;
  return {
    ...result,
    findings: { ...result.findings, label: { tag, by, note, at } } as AttemptResult['findings'],
  };
}
