/** A person can overrule the tag that a grader gave a failure. The label lies beside the result, which never changes. */
import { z } from 'zod';
import { fromKinds, kindNamed } from '../kinds.js';
import { oneLine } from '../report/text.js';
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

/** A label as a kind's findings hold it. It is laid over the stored result when a run is read. */
export function labelIn<Tag extends z.ZodType<string>>(tag: Tag) {
  return label.pick({ by: true, note: true, at: true }).extend({ tag }).optional();
}

export const failureTags = fromKinds((schemas) => [
  ...new Set(schemas.flatMap((schema) => schema.failureTags ?? [])),
]);

/** The tags that a person can give this attempt: none unless it failed, and its kind has some. */
export function tagsFor({ outcome, findings }: AttemptResult): readonly string[] {
  return (outcome === 'fail' && findings && kindNamed(findings.kind).schema.failureTags) || [];
}

/** The grader's tag and a person's label, for a kind that tags its failures. */
export function tagsOf({ findings }: AttemptResult): {
  failure?: string;
  label?: Pick<Label, 'tag' | 'by' | 'note' | 'at'>;
} {
  if (!findings) return {};
  const { tagField = 'failure' } = kindNamed(findings.kind).schema;
  const { [tagField]: failure, label: given } = findings as Record<string, unknown>;
  return { failure: failure as string | undefined, label: given as Label | undefined };
}

/** The result with a person's label beside the grader's tag. Where the two differ, the reason leads with the label. */
export function labelled(result: AttemptResult, given: Label | undefined): AttemptResult {
  if (!given || !tagsFor(result).includes(given.tag)) return result;
  const { tag, by, note, at } = given;
  return {
    ...result,
    reason: reasonWith(result, given),
    findings: { ...result.findings, label: { tag, by, note, at } } as AttemptResult['findings'],
  };
}

function reasonWith(result: AttemptResult, { tag, by, note }: Label): string {
  const { reason } = result;
  const { failure } = tagsOf(result);
  if (tag === failure) return reason;
  // Some kinds begin their reasons with the tag.
  const ruled = !failure || reason.startsWith(`${failure}: `) ? reason : `${failure}: ${reason}`;
  return `${tag}: set by ${oneLine(by)}${note ? ` (${oneLine(note, 200)})` : ''}, in place of ${ruled}`;
}
