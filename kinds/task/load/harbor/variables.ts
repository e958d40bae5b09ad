import type { FieldPath } from '../../../../adapters/suite-files/case-reader.js';
import type { Value } from '../../schema/harbor.js';

export type Complain = (field: FieldPath, message: string, fix?: string) => void;

/** In task.toml only a whole value refers to a variable. */
const wholeValue = /^\$\{([^}:]+)(?::-(.*))?\}$/;
const inHeader = /\$\{(\w+)(?::-([^}]*))?\}/g;
const inCompose = /\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?-([^}$]*)|:?\?[^}]*)?\}|\{)/g;

/** Reads references to variables. One that the suite does not pass takes its default, whatever the worker has. */
export class Variables {
  constructor(
    private readonly passed: readonly string[],
    private readonly complain: Complain,
  ) {}

  ofTable(table: Record<string, string>, field: FieldPath): Record<string, Value> {
    return mapValues(table, (text, key) => {
      const [, name, otherwise] = wholeValue.exec(text) ?? [];
      return name ? this.#refer(name, otherwise, [...field, key]) : [text];
    });
  }

  ofHeaders(headers: Record<string, string>, field: FieldPath): Record<string, Value> {
    return mapValues(headers, (text, key) =>
      split(text, inHeader, ([, name = '', otherwise]) => this.#refer(name, otherwise, [...field, key])),
    );
  }

  /** A Compose file also sees the task's own variables. */
  ofCompose(text: string, own: Record<string, Value>, field: FieldPath): Value {
    return split(text, inCompose, ([whole, bare, braced, otherwise]) => {
      const name = bare ?? braced;
      if (name) return (Object.hasOwn(own, name) && own[name]) || this.#refer(name, otherwise, field);
      if (whole !== '$$') this.complain(field, `this form of variable is not supported: ${text}`);
      return ['$'];
    });
  }

  #refer(variable: string, otherwise: string | undefined, field: FieldPath): Value {
    if (this.passed.includes(variable)) return [{ variable, otherwise }];
    if (otherwise === undefined) {
      const fix = `If the task may read it, add "harbor: { passEnv: [${variable}] }" to the suite`;
      this.complain(field, `asks for the worker's variable ${variable}`, fix);
    }
    return [otherwise ?? ''];
  }
}

function split(text: string, pattern: RegExp, read: (match: RegExpMatchArray) => Value): Value {
  const parts: Value = [];
  let at = 0;
  for (const match of text.matchAll(pattern)) {
    parts.push(text.slice(at, match.index), ...read(match));
    at = match.index + match[0].length;
  }
  return [...parts, text.slice(at)].filter((part) => part !== '');
}

export function mapValues<A, B>(
  record: Record<string, A>,
  change: (value: A, key: string) => B,
): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}
