/** The suite's `sources:` key: what a triage agent may look at. */
import { z } from 'zod';
import { duration, hasNoCredentials, path, variableName } from '../../../domain/suite/fields.js';

export const sourceName = z.enum(['database', 'logs', 'issues', 'code']);

const url = z
  .url({ protocol: /^https?$/ })
  .refine(hasNoCredentials, 'keep credentials out of the URL: use tokenEnv');

const bounds = (results: number) => ({
  timeout: duration.default('10s').describe('For one query'),
  limit: z
    .int()
    .min(1)
    .max(1000)
    .default(results)
    .describe('The most rows, lines or hits that one query returns'),
});

const database = {
  ...bounds(50),
  hints: z.record(z.string(), z.string()).default({}).describe('What each table is for, by name'),
};

const remote = {
  tokenEnv: variableName.optional(),
  retryFor: duration.default('2m').describe('How long one query waits out rate limits'),
};

const postgres = z.strictObject({
  type: z.literal('postgres'),
  urlEnv: variableName.describe('The variable that holds the connection URL'),
  connections: z.int().min(1).max(100).default(4).describe('The most that one worker opens'),
  ...database,
});

const pglite = z.strictObject({
  type: z.literal('pglite'),
  path: path.describe('A .sql file, or a folder of them, run in order of name'),
  ...database,
});

const loki = z.strictObject({
  type: z.literal('loki'),
  url,
  selector: z
    .string({ error: `expected a stream selector in quotes, such as '{app="orders"}'` })
    .trim()
    .regex(/^\{.+\}$/s, `expected a stream selector, such as '{app="orders"}'`),
  tenant: z.string().optional().describe('Sent as X-Scope-OrgID'),
  user: z.coerce.string<string | number>().optional().describe('Makes the token a basic-auth password'),
  lookback: duration.default('7d').describe('How far before the report a search reaches'),
  ...remote,
  ...bounds(50),
});

const github = z.strictObject({
  type: z.literal('github'),
  repo: z.string().regex(/^[\w.-]+\/[\w.-]+$/, 'expected owner/name'),
  url: url.default('https://api.github.com'),
  ...remote,
  ...bounds(20),
});

const gitlab = z.strictObject({
  type: z.literal('gitlab'),
  project: z.union([path, z.int()]).describe('group/name, or the number'),
  url: url.default('https://gitlab.com'),
  ...remote,
  ...bounds(20),
});

const files = (results: number) => z.strictObject({ type: z.literal('files'), path, ...bounds(results) });
const ref = z.coerce.string<string | number>().trim().optional().describe('A branch, tag or commit');
const git = z.strictObject({ type: z.literal('git'), path, ref, ...bounds(30) });

/**
 * A token is required because search needs one. Without this check only the attempts that search would end in
 * error, which would bias the rate.
 */
const withToken = <Host extends z.ZodType<{ tokenEnv?: string }>>(host: Host, what: string) =>
  host.refine(({ tokenEnv }) => tokenEnv, {
    path: ['tokenEnv'],
    error: `${what} only with a token, even in a public repository: name its variable in tokenEnv`,
  });

export const sources = z
  .strictObject({
    database: z.discriminatedUnion('type', [postgres, pglite]),
    logs: z.discriminatedUnion('type', [files(50), loki]),
    issues: z.discriminatedUnion('type', [files(20), github, withToken(gitlab, 'GitLab shows comments')]),
    code: z.discriminatedUnion('type', [
      files(30),
      git,
      withToken(github.extend({ ref }), 'GitHub searches code'),
      withToken(gitlab.extend({ ref }), 'GitLab searches code'),
    ]),
  })
  .partial();

export type SourceName = z.infer<typeof sourceName>;
export type SourceSettings = z.infer<typeof sources>;

/** The settings of one source, narrowed to one of its types where that is given. */
export type SourceSetting<Name extends SourceName, Type = string> = Extract<
  SourceSettings[Name],
  { type: Type }
>;

export function declaredSources(settings: SourceSettings = {}): SourceName[] {
  return sourceName.options.filter((name) => settings[name]);
}

/** The source that a citation names, as `logs`, `Logs: orders.log` or `database/orders` do. */
export function namedSource(text: string): SourceName | undefined {
  const first = /[a-z]+/.exec(text.toLowerCase())?.[0] ?? '';
  return sourceName.options.find((name) => name === first || name === `${first}s`);
}
