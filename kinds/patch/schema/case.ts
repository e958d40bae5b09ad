import { z } from 'zod';
import { caseFields, contentHash } from '../../../domain/suite/fields.js';
import { setup, testSettings } from './settings.js';

const hiddenTests = testSettings
  .pick({ timeout: true, protect: true, keep: true })
  .partial()
  .extend({
    command: z.string(),
    patch: contentHash.optional(),
    failToPass: z.array(z.string()).optional(),
    passToPass: z.array(z.string()).optional(),
  });

export const patchCase = z.object({
  kind: z.literal('patch'),
  ...caseFields,
  /** The code to fix: a commit's full hash, or the id of files that were stored at load. */
  snapshot: z.string(),
  /** The git repository that has the commit. Files stored at load have none. */
  source: z.string().optional(),
  /** Where stored files came from. It is kept only for a variant's own retriever, which must be told. */
  origin: z.object({ repository: z.string(), commit: z.string().nullable() }).optional(),
  issue: z.string(),
  /** The blob of the known fix, a diff. */
  reference: contentHash.optional(),
  test: hiddenTests.optional(),
  /** Why a dataset's row cannot be run as its own harness runs it, and what to set. Its attempts end as errors. */
  unrunnable: z.string().optional(),
  /** What both the agent and the hidden tests run with. */
  environment: z
    .object({
      image: z.string().optional(),
      platform: z.string().optional(),
      mounts: z.array(z.string()),
      env: z.record(z.string(), z.string()),
      setup: setup.optional(),
    })
    .default({ mounts: [], env: {} }),
});

export type HiddenTests = z.infer<typeof hiddenTests>;
export type PatchCase = z.infer<typeof patchCase>;
