/** What shared code may know of a kind of case. The kinds themselves are in kinds/, and register here. */
import { z } from 'zod';

/**
 * The types of each kind, by its name. A kind adds its own with `declare module`, and so cases, findings,
 * suites and reports are fully typed though no shared file names a kind.
 */
// biome-ignore lint/suspicious/noEmptyInterface: an interface is what other modules can add to
export interface KindTypes {}

export type KindName = keyof KindTypes;

/** A case as frozen in the store: complete, with no need of the files it was read from. */
export type Case = z.infer<KindTypes[KindName]['case']>;

/** What a grader found, beyond the outcome. Small: long output belongs in the trace. */
export type Findings = z.infer<KindTypes[KindName]['findings']>;

type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** The keys that all kinds together add to a suite, or to a variant. */
export type KindFields<Of extends 'suiteFields' | 'variantFields'> = Merged<KindTypes[KindName][Of]>;

/** A kind's records, and plain facts about them. */
export interface KindRecords<C extends Case = Case> {
  readonly name: C['kind'];
  readonly case: z.ZodObject;
  readonly findings: z.ZodObject;
  readonly suiteFields?: z.ZodRawShape;
  readonly variantFields?: z.ZodRawShape;
  /** Whether its tools or its grader run commands, so that every agent needs the sandbox. */
  runsCommands(testCase: C): boolean;
  /** What a reader is shown beside a trace: the case's text, and the blob of its known fix if that is a diff. */
  describe(testCase: C): { task: string; reference?: string };
  /** For a kind whose agents leave a diff: its blob, and the snapshot that it applies to. */
  readonly diff?: { blobIn(evidence: unknown): string; baseOf(testCase: C): string };
  /** The paths on the worker's disk that a case mounts. A rerun looks at whether they have changed. */
  mountsOf?(testCase: C): string[];
  /** The tags that its findings give a failure. `retrial label` can overrule them. */
  readonly failureTags?: readonly string[];
  /** The field of its findings that holds that tag. `failure` by default. */
  readonly tagField?: string;
}

interface Registered {
  readonly schema: KindRecords;
}

const registered: Registered[] = [];
let inUse = false;

/** For `registerKind` alone, which asks for the parts that the outer layers need as well. */
export function addKind(kind: Registered): void {
  if (inUse) throw new Error(`Register the kind ${kind.schema.name} before any suite or run is read`);
  registered.push(kind);
}

/** In the order of registering. `Parts` names the further parts of `Kind` (activities/kind.ts) that the caller uses. */
export function allKinds<Parts = unknown>(): readonly (Registered & Parts)[] {
  if (registered.length === 0) throw new Error('No kind of case is registered: import kinds/index.js first');
  inUse = true;
  return registered as (Registered & Parts)[];
}

export function kindNamed<Parts = unknown>(name: KindName): Registered & Parts {
  const kind = allKinds<Parts>().find(({ schema }) => schema.name === name);
  if (!kind) throw new Error(`There is no kind of case named ${name}`);
  return kind;
}

/** A value that depends on the kinds, built on first use: modules load before the kinds have registered. */
export function fromKinds<T>(build: (schemas: KindRecords[]) => T): () => T {
  let built: T | undefined;
  return () => (built ??= build(allKinds().map(({ schema }) => schema)));
}

export function kindFields<Of extends 'suiteFields' | 'variantFields'>(of: Of): KindFields<Of> {
  return Object.assign({}, ...allKinds().map(({ schema }) => schema[of]));
}

function oneOfKinds<T>(part: 'case' | 'findings'): z.ZodType<T> {
  const union = fromKinds((schemas) =>
    z.discriminatedUnion('kind', schemas.map((schema) => schema[part]) as [z.ZodObject]),
  );
  return z.lazy(union) as z.ZodType as z.ZodType<T>;
}

export const kindName: z.ZodType<KindName> = z.lazy(
  fromKinds((schemas) => z.enum(schemas.map(({ name }) => name))),
);
export const frozenCase: z.ZodType<Case> = oneOfKinds('case');
export const findings: z.ZodType<Findings> = oneOfKinds('findings');
