/** Finds the `providerOptions` that would be dropped, by having the AI SDK write requests that are never sent. */
import { z } from 'zod';
import { messageOf } from '../../domain/problems.js';
import type { FieldProblem } from '../../domain/suite/field-path.js';
import type { Model } from '../../domain/suite/model.js';
import { nearest } from '../../domain/suite/suggest.js';
import { type ChatRequest, callOptions } from './chat.js';
import { generate, sdkModel } from './language-model.js';

type Options = NonNullable<Model['providerOptions']>;

const sample: ChatRequest = {
  messages: [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }],
  tools: [{ name: 'tool', description: 'A tool', inputSchema: { type: 'object', properties: {} } }],
};

/** No option's schema accepts this, so only a key that the SDK does not read takes it with no effect. */
const nonsense = [[['nonsense']]];

/** The most used options, for suggestions. */
const usual = [
  ...['reasoningEffort', 'reasoningSummary', 'textVerbosity', 'serviceTier', 'parallelToolCalls'],
  ...['thinking', 'budgetTokens', 'effort', 'thinkingConfig', 'thinkingBudget', 'thinkingLevel'],
  ...['includeThoughts', 'safetySettings', 'reasoningConfig', 'additionalModelRequestFields'],
];

/** The same for servers that are sent each option as it is written. */
const usualAtServers = [
  ...['reasoningEffort', 'reasoning_effort', 'reasoning', 'textVerbosity', 'chat_template_kwargs'],
  ...['repetition_penalty', 'presence_penalty', 'frequency_penalty', 'parallel_tool_calls'],
];

/** Paths are relative to `providerOptions`. */
export async function optionProblems(model: Model): Promise<FieldProblem[]> {
  const { providerOptions: options = {} } = model;
  const asWritten = await requestWith(model, options);
  if (asWritten instanceof Error) return [refusalIn(asWritten)];
  const problems: FieldProblem[] = [];
  for (const path of keysIn(options)) {
    if (problems.some((problem) => problem.path.every((key, at) => key === path[at]))) continue;
    if ((await requestWith(model, replaced(options, path))) !== asWritten) continue;
    const meant = nearest(String(path.at(-1)), usual);
    const fix =
      meant && meant !== path.at(-1)
        ? `Did you mean "${meant}"?`
        : `Remove it, or see the AI SDK's options for the provider ${model.provider}`;
    problems.push({ path, message: 'unknown option, which would not be sent', fix });
  }
  return problems;
}

/** Only the server knows which options it takes, so a likely slip gets a warning and no refusal. */
export function doubtfulOptions({ provider, model, providerOptions = {} }: Model): string[] {
  if (provider !== 'openai-compatible' && provider !== 'bedrock') return [];
  const known = provider === 'bedrock' ? usual : usualAtServers;
  return Object.keys(providerOptions).flatMap((key) => {
    const meant = !known.includes(key) && nearest(key, known);
    return meant
      ? [`${model} is sent the option "${key}" as written, and may ignore it. Did you mean "${meant}"?`]
      : [];
  });
}

async function requestWith(model: Model, providerOptions: Options): Promise<string | Error> {
  let written: string | undefined;
  const keep = (request: unknown) => {
    written = JSON.stringify(request);
    throw new Error('This request is not to be sent');
  };
  const sdk = await sdkModel(model);
  const options = callOptions({ ...model, providerOptions }, sdk, sample);
  const [outcome] = await Promise.allSettled([generate(sdk, options, keep)]);
  return written ?? (outcome as PromiseRejectedResult).reason;
}

function refusalIn(error: unknown): FieldProblem {
  if (error instanceof z.ZodError && error.issues[0]) {
    const { path, message } = error.issues[0];
    return { path: path.map(String), message };
  }
  const { cause } = error as Error;
  return cause ? refusalIn(cause) : { path: [], message: messageOf(error) };
}

function keysIn(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => [
    [key],
    ...keysIn(item).map((path) => [key, ...path]),
  ]);
}

function replaced(options: Options, [key = '', ...rest]: string[]): Options {
  return { ...options, [key]: rest.length > 0 ? replaced(options[key] as Options, rest) : nonsense };
}
