/** A task as users write it. */
import { z } from 'zod';
import { caseFields, path } from '../../../domain/suite/fields.js';
import { writtenGrader } from '../../../domain/suite/grader.js';
import { imageName } from '../../../domain/suite/sandbox.js';

const text = z.string().trim().min(1, 'is empty');

const writtenCheck = z.strictObject({
  equals: text.optional().describe('The whole answer, less the space around it'),
  contains: z
    .union([text, z.array(text).min(1)])
    .optional()
    .describe('Text that is in the answer, or a list of which all are'),
  regex: text.optional().describe('An RE2 pattern that is found in the answer'),
  number: z
    .union([z.number(), text])
    .optional()
    .describe('The number marked as the answer, or else the last one'),
  choice: text.optional().describe('The letter or label that the answer picks'),
  json: z.unknown().optional().describe('true for any JSON, a JSON Schema, or the value itself'),
  judge: text.optional().describe("A criterion for the suite's judge"),
  ignoreCase: z.boolean().optional().describe('For equals, contains and regex'),
  tolerance: z.number().nonnegative().optional().describe('How far off a number may be'),
  ...writtenGrader.partial().shape,
});

export const writtenTask = z.strictObject({
  $schema: z.string().optional(),
  ...caseFields,
  id: caseFields.id.optional().describe('Made from the prompt by default'),
  prompt: text,
  files: path.optional().describe('The folder that the workspace starts as'),
  tools: z
    .array(z.enum(['shell']))
    .optional()
    .describe('[shell] where there are files, and otherwise none'),
  image: imageName.optional().describe('The image to run in, under a container sandbox'),
  reference: z
    .string()
    .optional()
    .describe("The reference agent's answer. By default, what the checks expect"),
  solution: text.optional().describe('What the reference agent runs in the workspace, by sh'),
  expect: z
    .union([writtenCheck, z.array(writtenCheck).min(1)])
    .describe('One check, or a list that must all hold'),
  data: z.unknown().optional().describe("For graders. A template's row by default"),
});

export type WrittenCheck = z.infer<typeof writtenCheck>;
export type WrittenTask = z.infer<typeof writtenTask>;
