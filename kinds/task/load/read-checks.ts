/** From checks as they are written to checks as they are stored, with every mistake found before any spending. */
import { RE2JS } from 're2js';
import type { Entry, FieldPath, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { freezeGrader } from '../../../adapters/suite-files/grader-files.js';
import { jsonOf } from '../../../domain/json.js';
import { messageOf } from '../../../domain/problems.js';
import { isMapping } from '../../../domain/suite/field-path.js';
import type { Grader, WrittenGrader } from '../../../domain/suite/grader.js';
import { patternProblem } from '../../../domain/suite/pattern.js';
import { judgesOf } from '../../../domain/suite/suite.js';
import type { Check } from '../schema/case.js';
import { NumberReader } from './numbers.js';
import type { WrittenCheck, WrittenTask } from './written-task.js';

/** A task's place in the files. */
export interface Origin {
  entry: Entry;
  /** Where its paths start from, and their problems are shown: a row's are in the suite's template. */
  owner: Entry;
  ownerField: FieldPath;
}

/** Options, and the checks that they are for. */
const options = {
  ignoreCase: ['equals', 'contains', 'regex', 'choice'],
  tolerance: ['number'],
  files: ['command'],
  mounts: ['command'],
  env: ['command'],
  timeout: ['command'],
} as const;

const jsonTypes = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const schemaKeywords = ['properties', 'required', 'anyOf', 'oneOf', 'allOf', 'additionalProperties'];

export class CheckReader {
  readonly numbers = new NumberReader();
  readonly #graders = new Map<string, Grader>();
  readonly #redacted: RE2JS[];
  #lackOfJudgeSaid = false;

  constructor(private readonly context: LoadContext) {
    this.#redacted = context.suite.redact.flatMap((pattern) =>
      patternProblem(pattern) ? [] : RE2JS.compile(pattern),
    );
  }

  async read(expect: WrittenTask['expect'], origin: Origin): Promise<Check[]> {
    const checks: Check[] = [];
    for (const [at, written] of [expect].flat().entries()) {
      const field = Array.isArray(expect) ? ['expect', at] : ['expect'];
      const found = await this.#checksIn(written, field, origin);
      const names = 'equals, contains, regex, number, choice, json, judge or command';
      if (found.length === 0) origin.entry.problem(field, 'checks nothing', `Give it ${names}`);
      for (const [option, users] of Object.entries(options)) {
        if (option in written && !users.some((name) => name in written))
          origin.entry.problem(
            [...field, option],
            `does nothing without ${users.join(' or ')}`,
            'Put it beside that check',
          );
      }
      checks.push(...found);
    }
    return checks;
  }

  async #checksIn(written: WrittenCheck, field: FieldPath, origin: Origin): Promise<Check[]> {
    const { entry } = origin;
    const { ignoreCase, tolerance, number, json, judge, command } = written;
    const checks: Check[] = [];
    for (const type of ['equals', 'contains', 'regex', 'choice'] as const) {
      for (const expected of [written[type] ?? []].flat()) {
        const problem = type === 'regex' ? patternProblem(expected) : this.#redactionProblem(expected);
        if (problem) entry.problem([...field, type], problem.message, problem.fix);
        checks.push({ type, expected: expected.replaceAll('\r\n', '\n'), ignoreCase });
      }
    }
    if (number !== undefined)
      checks.push({
        type: 'number',
        expected: this.numbers.read(number, entry, [...field, 'number']),
        tolerance,
      });
    if (json !== undefined)
      checks.push({ type: 'json', schema: await schemaOf(json, entry, [...field, 'json']) });
    if (judge !== undefined) {
      if (judgesOf(this.context.suite).length === 0 && !this.#lackOfJudgeSaid) {
        entry.problem([...field, 'judge'], 'the suite has no judge', 'Name one of its models in "judge"');
        this.#lackOfJudgeSaid = true;
      }
      checks.push({ type: 'judge', criterion: judge });
    }
    if (command)
      checks.push({ type: 'command', grader: await this.#grader({ ...written, command }, field, origin) });
    return checks;
  }

  /** Answers are graded as they are stored, which is after redaction. */
  #redactionProblem(expected: string): { message: string; fix: string } | undefined {
    if (!this.#redacted.some((pattern) => pattern.matcher(expected).find())) return undefined;
    return { message: 'a pattern in "redact" would blot out the right answer', fix: 'Narrow the pattern' };
  }

  /** Thousands of rows may share one grader, whose files are read once. */
  async #grader(written: WrittenGrader, field: FieldPath, { owner, ownerField }: Origin): Promise<Grader> {
    const { command, files, mounts, env, timeout } = written;
    const key = JSON.stringify([owner.file, command, files, mounts, env, timeout]);
    const grader =
      this.#graders.get(key) ?? (await freezeGrader(written, owner, [...ownerField, ...field], this.context));
    this.#graders.set(key, grader);
    return grader;
  }
}

/** A mapping is a schema when it has `$schema`, or a `type` that is one of JSON's. Anything else is the value itself. */
async function schemaOf(written: unknown, entry: Entry, field: FieldPath): Promise<Record<string, unknown>> {
  if (written === true) return {};
  const value = typeof written === 'string' ? jsonOf(written) : written;
  if (value === undefined)
    entry.problem(field, 'is not valid JSON', 'Put its keys and text in double quotes');
  if (!isMapping(value)) return { const: value };
  if (!('$schema' in value) && ![value.type].flat().some((type) => jsonTypes.includes(type as string))) {
    const keys = Object.keys(value);
    if (keys.length > 0 && keys.every((key) => schemaKeywords.includes(key)))
      entry.problem(field, 'may be a schema or a value', 'Add "type: object", and put a value under "const"');
    return { const: value };
  }
  try {
    (await import('../schema/json-check.js')).compileSchema(value);
  } catch (error) {
    entry.problem(
      field,
      `as a JSON Schema: ${messageOf(error)}`,
      'If it is a value, write {type: object, const: VALUE}',
    );
  }
  return value;
}
