import { z } from 'zod';
import { duration, labels, path, variableName } from '../../../domain/suite/fields.js';
import { imageName } from '../../../domain/suite/sandbox.js';

/** How a repository's tests are run. A case's own `test` overrides its repository's, key by key. */
export const testSettings = z.strictObject({
  command: z
    .string()
    .trim()
    .min(1)
    .refine((command) => !command.includes('\u00a0'), 'has no-break spaces, which sh does not read as spaces')
    .describe(
      'Run by sh. {report} is where to write JUnit XML; {files}, {modules} and {packages} name the hidden tests',
    ),
  mounts: z.array(path).describe('Folders that the tests need, shown read-only to them and to the agent'),
  env: labels.describe('Variables for the tests and for the agent'),
  timeout: duration.describe("Ten times the reference's time by default, and at least a minute"),
  protect: z.array(path).describe("Globs of further files where an agent's changes are set aside"),
  keep: z.array(path).describe("Globs of test and runner files where an agent's changes do count"),
});

export const image = imageName.describe('The image to run in, under a container sandbox');

export const submodules = z.boolean().describe("false leaves the repository's submodules empty");

const setupCommand = z
  .string()
  .trim()
  .min(1)
  .describe('Run by sh in the workspace, with the network, before any agent');

export const setup = z.strictObject({
  command: setupCommand,
  key: z
    .array(path)
    .optional()
    .describe('Globs of the files that its result depends on. By default, manifests and lock files'),
  env: z
    .array(variableName)
    .default([])
    .describe("The worker's variables that it may read, such as a registry's address or token"),
});

export const writtenSetup = z
  .union([setupCommand, setup])
  .describe('Installs dependencies, or warms a build cache');

const repository = z.strictObject({
  source: path.optional().describe('A path or URL. GitHub by default'),
  image: image.optional(),
  submodules: submodules.optional(),
  setup: writtenSetup.optional(),
  test: testSettings.partial().optional(),
});

export const dimension = z.enum(['files', 'location', 'mechanism', 'tests', 'completeness']);
export const level = z.int().min(0).max(4);

const criterion = z.string().trim().min(1).describe('What the judge is to score from 0 to 4');

const ownDimension = z.strictObject({
  criterion,
  passMark: level.optional().describe('The level that a case with no tests needs. 0 by default'),
});

export const patchSuiteFields = {
  rubric: z
    .record(
      z
        .string()
        .regex(/^[a-z][\w-]{0,59}$/i, 'use up to 60 letters, digits, dashes and underscores')
        .refine((name) => !dimension.safeParse(name).success, 'is already a dimension of the rubric'),
      z.union([criterion, ownDimension]),
    )
    .optional()
    .describe('Further dimensions for the judge. Each becomes a score'),
  repos: z
    .record(z.string(), repository)
    .optional()
    .describe('For cases that name a repository as owner/name'),
  passMarks: z
    .partialRecord(dimension, level)
    .optional()
    .describe('The levels that pass a patch case with no tests. 3 by default, and 0 for tests'),
};

const access = z.enum(['rag', 'hybrid', 'local']);

export const patchVariantFields = {
  access: access
    .optional()
    .describe('rag: search only. hybrid: search, then files. local (the default): files'),
  searchFirst: z.boolean().optional().describe('false lets a hybrid agent use files without searching first'),
};

export type Dimension = z.infer<typeof dimension>;
export type Setup = z.infer<typeof setup>;
export type Repository = z.infer<typeof repository>;

export type OwnDimension = z.infer<typeof ownDimension> & { name: string };

export function ownDimensionsOf({
  rubric = {},
}: {
  rubric?: z.infer<typeof patchSuiteFields.rubric>;
}): OwnDimension[] {
  return Object.entries(rubric).map(([name, written]) =>
    typeof written === 'string' ? { name, criterion: written } : { name, ...written },
  );
}
