import { RE2JS } from 're2js';
import type { Env } from '../env.js';
import { variablesOf } from '../suite/model.js';
import type { Suite } from '../suite/suite.js';
import type { NewEvent } from './events.js';

export const mark = '[redacted]';
const secretName = /(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS)$/i;

/** Keys whose strings are structure or a provider's signature: changing them would break a replay. */
const structural = new Set([
  'type',
  'role',
  'id',
  'callId',
  'toolCallId',
  'how',
  'key',
  'providerOptions',
  'signature',
  'thought_signature',
]);

/** Inside these, an agent chooses the keys. */
const freeForm = new Set(['input', 'sent']);

/** Takes secrets, and the suite's own patterns, out of everything that is recorded. */
export class Redactor {
  readonly #secrets: string[];
  readonly #patterns: RE2JS[];

  constructor(env: Env, suite?: Suite) {
    const models = Object.values(suite?.models ?? {});
    const named = [...variablesNamedIn(suite), ...models.flatMap((model) => variablesOf(model, env))];
    const valuesOf = (names: (string | undefined)[]) => names.map((name) => env[name ?? '']?.trim() ?? '');
    const proxies = Object.keys(env).filter((name) => /^https?_proxy$/i.test(name));
    const passwords = valuesOf([...named, ...proxies]).map(
      (value) => /^\w+:\/\/[^:/]*:([^@]+)@/.exec(value)?.[1] ?? '',
    );
    // A short value is a placeholder such as "none" or "postgres". Blotting it out would garble the agent's work.
    this.#secrets = [
      ...valuesOf(named).filter((value) => value.length >= 8),
      ...passwords.filter((value) => value.length >= 10),
      ...valuesOf(Object.keys(env).filter((name) => secretName.test(name))).filter(
        (value) => value.length >= 16,
      ),
    ].sort((a, b) => b.length - a.length);
    this.#patterns = (suite?.redact ?? []).map((pattern) => RE2JS.compile(pattern));
  }

  text(text: string): string {
    return this.#patterns.reduce(
      (left, pattern) => pattern.matcher(left).replaceAll(mark),
      this.#noSecrets(text),
    );
  }

  /**
   * Patterns spare the evidence, and the input of the `verbatim` tools that make it:
   * a patch with an address blotted out would be another patch.
   */
  event(event: NewEvent, verbatim: readonly string[] = []): NewEvent {
    const clean = mapStrings(event, (text) => this.text(text), structural);
    const spare = <Call extends { name: string; input?: unknown }>(call: Call, original?: Call): Call =>
      verbatim.includes(call.name) ? { ...call, input: this.secretsOnly(original?.input) } : call;
    if (clean.type === 'tool_result')
      return spare({ ...clean, facts: this.secretsOnly(clean.facts) }, event as typeof clean);
    if (clean.type === 'model_call' && event.type === 'model_call') {
      return { ...clean, toolCalls: clean.toolCalls.map((call, at) => spare(call, event.toolCalls[at])) };
    }
    if (event.type !== 'finished') return clean;
    const { answer, stop, evidence } = event;
    return {
      type: 'finished',
      answer: this.text(answer),
      stop: { ...stop, detail: stop.detail && this.text(stop.detail) },
      evidence: this.secretsOnly(evidence),
    };
  }

  secretsOnly<T>(value: T): T {
    return mapStrings(value, (text) => this.#noSecrets(text));
  }

  #noSecrets(text: string): string {
    return this.#secrets.reduce((left, secret) => left.replaceAll(secret, mark), text);
  }
}

/** With no keys to spare, the keys themselves are changed too. */
function mapStrings<T>(value: T, change: (text: string) => string, spared?: ReadonlySet<string>): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, spared)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  return Object.fromEntries(
    entries.map(([key, item]) => [
      spared ? key : change(key),
      spared?.has(key) ? item : mapStrings(item, change, freeForm.has(key) ? undefined : spared),
    ]),
  ) as T;
}

/** The value of every key that ends in `Env`, at any depth. */
function variablesNamedIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    key.endsWith('Env') && [item].flat().every((name) => typeof name === 'string')
      ? [item].flat()
      : variablesNamedIn(item),
  );
}
