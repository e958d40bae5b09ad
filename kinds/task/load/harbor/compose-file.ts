/** The part of the Compose format that can be run. Any other key is refused by its name. */
import { z } from 'zod';
import { timeSpan, toMs } from '../../../../domain/suite/fields.js';
import { notSupported } from './task-toml.js';

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const words = z.union([z.string(), z.array(scalar)]);
const ms = timeSpan.transform(toMs).optional();

/** Either a mapping or a list of NAME=value. A name alone takes the variable of that name. */
const variables = z
  .union([
    z.record(z.string(), scalar.nullable()),
    z.array(z.string()).transform((pairs) => Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)))),
  ])
  .default({})
  .transform((record: Record<string, string | null | undefined>) =>
    Object.fromEntries(Object.entries(record).map(([name, text]) => [name, text ?? `\${${name}}`])),
  );

/** Keys that the format has, and that are not in `shape`, are not misspelt: they are not supported. */
function only<Shape extends z.ZodRawShape>(shape: Shape): z.ZodPreprocess<z.ZodObject<Shape>> {
  return z.preprocess((value, context) => {
    for (const key of Object.keys(typeof value === 'object' && !Array.isArray(value) ? (value ?? {}) : {})) {
      if (!Object.hasOwn(shape, key) && !key.startsWith('x-'))
        context.addIssue({ code: 'custom', path: [key], message: notSupported(`Compose's ${key} is`) });
    }
    return value ?? {};
  }, z.object(shape));
}

const condition = z.enum(['service_started', 'service_healthy', 'service_completed_successfully']);

const service = only({
  image: z.string().optional(),
  build: z
    .preprocess(
      (build) => (typeof build === 'string' ? { context: build } : build),
      only({
        context: z.string().default('.'),
        dockerfile: z.string().default('Dockerfile'),
        target: z.string().optional(),
        args: variables,
      }),
    )
    .optional(),
  entrypoint: words.optional(),
  command: words.optional(),
  environment: variables,
  user: scalar.optional(),
  working_dir: z.string().optional(),
  hostname: z.string().optional(),
  container_name: z.string().optional(),
  expose: z.array(scalar).default([]),
  ports: z.array(scalar).default([]),
  restart: z.literal('no', notSupported('restarting a service is')).optional(),
  depends_on: z
    .preprocess(
      (names) => (Array.isArray(names) ? Object.fromEntries(names.map((name) => [name, {}])) : names),
      z.record(z.string(), only({ condition: condition.optional() })),
    )
    .default({}),
  healthcheck: only({
    test: words.optional(),
    disable: z.boolean().optional(),
    interval: ms,
    timeout: ms,
    start_period: ms,
    start_interval: ms,
    retries: z.int().positive().optional(),
  })
    .refine(
      ({ test, disable }) => test || disable,
      notSupported("changing only the timing of an image's health check is"),
    )
    .optional(),
});

export const composeFile = only({
  version: scalar.optional(),
  name: z.string().optional(),
  services: z.record(z.string().regex(/^[a-zA-Z0-9][\w.-]*$/), service).default({}),
});

export type ComposeService = z.infer<typeof service>;

export const emptyService: ComposeService = service.parse({});
