import { z } from 'zod';

/** What a pull request gives a patch case. Nothing of its own title or description is in it. */
export const importedPull = z.object({
  format: z.literal(1),
  repo: z.string(),
  base: z.string(),
  issue: z.string(),
  /** The issues that the text is from, as OWNER/REPO#NUMBER. */
  issues: z.array(z.string()),
  /** In base64, since the files of a diff need not be UTF-8. */
  diff: z.base64(),
  labels: z.record(z.string(), z.string()),
  warnings: z.array(z.string()),
});

export type ImportedPull = z.infer<typeof importedPull>;
