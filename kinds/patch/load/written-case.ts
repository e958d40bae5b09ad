import { z } from 'zod';
import { caseFields, path } from '../../../domain/suite/fields.js';
import { image, submodules, testSettings, writtenSetup } from '../schema/settings.js';

export const testIds = z.array(z.string().trim().min(1));

export const writtenPatchCase = z.strictObject({
  $schema: z.string().optional(),
  ...caseFields,
  repo: path.describe("A git path or URL, a plain folder, or owner/name (see the suite's repos)"),
  base: z.string().trim().min(1).optional().describe('The commit to start from. A plain folder has none'),
  issue: z.string().trim().min(1).describe('All that the agent is told about the bug'),
  reference: path.optional().describe('The known fix, as a diff'),
  image: image.optional(),
  submodules: submodules.optional(),
  setup: writtenSetup.optional(),
  test: testSettings
    .extend({
      patch: path.describe('A diff that adds the hidden tests'),
      failToPass: testIds.describe(
        "Tests that the fix makes pass. With no lists, the command's exit status decides",
      ),
      passToPass: testIds.describe('Tests that must go on passing'),
    })
    .partial()
    .optional(),
});

export type WrittenPatchCase = z.infer<typeof writtenPatchCase>;
