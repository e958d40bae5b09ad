/** What a provider's failure means. The built-in agent, judges, embeddings and the gateway all go by this. */
import { z } from 'zod';
import { Fault, type FaultKind } from '../../domain/orchestration/faults.js';
import { toMs } from '../../domain/suite/fields.js';
import { credentialsOf, type Model } from '../../domain/suite/model.js';

/**
 * `retries` is how often the call is repeated in place. `fault` is what ends the attempt after that:
 * `credentials` stops the run, ten `provider` faults in a row pause it, and `permanent` touches no other attempt.
 */
const policy = {
  rate_limit: { retries: Number.POSITIVE_INFINITY, fault: 'provider' },
  outage: { retries: 5, fault: 'provider' },
  /** Each such call has taken the whole of the model's `timeout`, and may be billed. */
  silence: { retries: 2, fault: 'provider' },
  /** The key, the account or the model's name: every attempt would meet the same. */
  account: { retries: 0, fault: 'credentials' },
  flagged: { retries: 0, fault: 'permanent' },
  /** The request is over the account's limit for a whole minute, or the reply is over ours. */
  too_large: { retries: 0, fault: 'permanent' },
  /** A fault only on the first call. After that, what the agent left is graded. */
  context_full: { retries: 0, fault: 'permanent' },
  /** The server could not parse what its model wrote. That is a reply, and the model is told. */
  malformed_call: { retries: 0, fault: 'provider' },
  bad_request: { retries: 0, fault: 'provider' },
} satisfies Record<string, { retries: number; fault: FaultKind }>;

export type Meaning = keyof typeof policy;

/**
 * Words decide before the status does, and the first match wins. The first rows come first because those
 * errors quote the prompt or the model, in which any other row's words may occur.
 */
const byWords: [Meaning, RegExp][] = [
  // Ollama, Groq, llama.cpp.
  [
    'malformed_call',
    /error parsing tool call|tool call parsing failed|tool_use_failed|failed to parse (tool call|input at pos)/i,
  ],
  // Bedrock.
  ['malformed_call', /model produced invalid sequence/i],
  // OpenRouter, OpenAI, Azure, LiteLLM, Anthropic, Gemini.
  [
    'flagged',
    /flagged|requires moderation|request blocked|content[_ ]?(filter|policy|management policy)|ResponsibleAIPolicy|blockReason/i,
  ],
  // OpenRouter's 402 that lifts when other calls end.
  ['rate_limit', /in_flight_budget/],
  // OpenAI's 429; Anthropic's 400; LiteLLM's 400 or 429; OpenRouter and DeepSeek.
  ['account', /insufficient_quota|billing_(hard_limit|not_active|error)|credit balance is too low/i],
  ['account', /API usage limits?|spend(ing)? (limit|cap)|organization has been disabled/i],
  ['account', /budget has been exceeded|budget_exceeded|ExceededBudget|insufficient (credits|balance)/i],
  // Google's 400 for a key or a country, and its 429 for a quota that is daily or nil.
  [
    'account',
    /API_KEY_INVALID|API key (not valid|expired)|location is not supported|PerDay|-per-day|, limit: 0\b/,
  ],
  // An unknown model at LiteLLM, OpenRouter, Azure and Bedrock.
  [
    'account',
    /invalid model name|not a valid model ID|DeploymentNotFound|model identifier is invalid|on-demand throughput isn/i,
  ],
  // OpenAI's 429, Groq's 413.
  ['too_large', /request too large for/i],
  // Bedrock's "Too many tokens, please wait" is no full context.
  ['rate_limit', /ThrottlingException|please wait before trying again/i],
  // OpenAI, OpenRouter, LiteLLM, llama.cpp, Ollama, LM Studio.
  ['context_full', /context[ _-]?(length|size|window|limit)|exceed\w* (the )?(available |max\w* )?context/i],
  // Anthropic, Bedrock, Ollama, Google.
  ['context_full', /(prompt|input) (is )?too (long|large)|input token count|maximum number of tokens/i],
  // vLLM, SGLang, xAI, TGI.
  [
    'context_full',
    /maximum (model|prompt|allowed( input)?) length|max_model_len|`inputs` (tokens \+|must have less)/i,
  ],
  // Groq, Moonshot, GitHub Copilot, Azure.
  [
    'context_full',
    /reduce the length of the messages|model token limit|prompt token count of|tokens exceed the configured limit/i,
  ],
];

function byStatus(status: number | undefined): Meaning {
  if (status === 429 || status === 529) return 'rate_limit';
  if (status === undefined || status >= 500 || [408, 409, 424, 498, 499].includes(status)) return 'outage';
  if (status < 400 || [401, 402, 403, 404, 407].includes(status)) return 'account';
  return status === 413 ? 'context_full' : 'bad_request';
}

/** The status that an error's name stands for, where it comes inside a 200. */
const statusByName: [number, RegExp][] = [
  [429, /rate_?limit|too_many_requests|resource_exhausted|throttling|slow_down/i],
  [529, /overloaded/i],
  [401, /authentication|unauthenticated|invalid_api_key/i],
  [403, /permission/i],
  [404, /not_found/i],
  [413, /request_too_large/i],
  [400, /invalid_|bad_?request|validation/i],
];

interface Details {
  /** The HTTP status, or the one that an error inside a 200 stands for. */
  status?: number | undefined;
  headers?: Readonly<Record<string, string | undefined>>;
  /** The provider's reply as it came, for an outside agent that knows what to do about it. */
  body?: string;
  /** Where the caller knows better than the tables. */
  meaning?: Meaning;
}

/** A call that gave no reply. With no status, the connection failed or the reply was cut or garbled. */
export class ProviderError extends Error {
  override readonly name = 'ProviderError';
  readonly status: number | undefined;
  readonly body: string | undefined;
  readonly meaning: Meaning;
  /** How long the provider asked us to wait, if it said. */
  readonly retryAfterMs: number | undefined;

  constructor(said: string, { status, headers = {}, body, meaning }: Details = {}) {
    super(quote(said));
    const words = `${headers['x-amzn-errortype'] ?? ''} ${(body ?? said).slice(0, 20_000)}`;
    this.status = status;
    this.body = body;
    this.meaning = meaning ?? meaningOf(words, status);
    this.retryAfterMs = waitAskedIn(headers, words);
  }

  get retries(): number {
    return policy[this.meaning].retries;
  }

  describe(model: Model): string {
    return `${model.model} ${this.status ? `answered ${this.status}` : 'gave no reply'}: ${this.message}`;
  }

  toFault(model: Model): Fault {
    const said = this.describe(model);
    if (this.meaning !== 'account') return new Fault(policy[this.meaning].fault, said);
    return new Fault('credentials', `${said}\n${adviceFor(this.status, model)}`);
  }
}

function meaningOf(words: string, status: number | undefined): Meaning {
  const usual = byStatus(status);
  const worded = byWords.find(([, pattern]) => pattern.test(words))?.[0];
  // Rate limits often advise a shorter prompt, and a filter that is down is no verdict on the prompt.
  if (worded === 'context_full' && usual === 'rate_limit') return usual;
  const [, limit, requested] = /Limit:? (\d+),.{0,30}?Requested:? (\d+)/.exec(words) ?? [];
  if (!worded && usual === 'rate_limit' && Number(requested) > Number(limit)) return 'too_large';
  if (worded === 'flagged' && status !== undefined && policy[usual].retries > 0) return usual;
  return worded ?? usual;
}

function adviceFor(status: number | undefined, model: Model): string {
  if (status === 407) return 'Check the user and password in HTTPS_PROXY.';
  if (status === 404 || (status && status < 400)) return "Check the model's name and baseUrl.";
  const credentials = credentialsOf(model);
  return credentials ? `Check ${credentials}, and its account.` : 'Give the model an apiKeyEnv.';
}

/** One line of what the provider said. Of a web page, only its text. */
function quote(said: string): string {
  const start = said.slice(0, 100_000);
  const isPage = /<(!doctype html|html|body|head)\b/i.test(start);
  const text = isPage ? start.replace(/<(style|script)\b.*?(<\/\1>|$)|<[^<>]*>/gis, ' ') : start;
  return text.replace(/\s+/g, ' ').trim().slice(0, 1000);
}

function waitAskedIn(headers: NonNullable<Details['headers']>, words: string): number | undefined {
  const header = headers['retry-after'] ?? '';
  // Google's RetryInfo, then the sentences of Google, OpenAI and Azure. A router may have escaped them.
  const span =
    /(?:retryDelay[\\": ]+|(?:retry|try again) (?:in|after) )((?:[\d.]+ ?(?:ms|[hms]|seconds?)(?![a-z]))+)/i;
  const asked =
    Number(headers['retry-after-ms']) ||
    Number(header) * 1000 ||
    (header && Date.parse(header) - Date.now()) ||
    toMs(span.exec(words)?.[1] ?? '');
  return asked > 0 ? asked : undefined;
}

const anything = z.unknown().optional();
const envelope = z.object({
  type: anything,
  object: anything,
  status: anything,
  error: anything,
  response: z.object({ error: anything }).optional().catch(undefined),
  choices: z.array(z.object({ error: anything, finish_reason: anything })).catch([]),
  promptFeedback: z.object({ blockReason: anything }).optional().catch(undefined),
});
const names = z.object({ code: anything, type: anything, status: anything }).catch({});

/** The failure that a reply, or one event of a stream, reports although its status was 200. */
export function failureIn(value: unknown): ProviderError | undefined {
  if (Array.isArray(value)) return value.map(failureIn).find(Boolean);
  const reply = envelope.safeParse(value).data;
  if (!reply) return undefined;
  const [choice] = reply.choices;
  if (reply.promptFeedback?.blockReason) return failure(reply.promptFeedback, 400);
  // Some proxies put an error with empty fields in every reply.
  const error = [reply.error, reply.response?.error, choice?.error].find(
    (found) => found && Object.values(found).some(Boolean),
  );
  if (error) return failure(error);
  if (reply.type === 'error' || reply.object === 'error') return failure(value);
  // With no error object: OpenRouter, vLLM, DeepSeek and the Responses API.
  const ending = [choice?.finish_reason, reply.type, reply.status].find((word) =>
    /^(error|abort|insufficient_system_resource|(response\.)?(failed|cancelled))$/.test(String(word)),
  );
  return ending ? new ProviderError(`its reply ended with "${ending}"`) : undefined;
}

function failure(error: unknown, otherwise?: number): ProviderError {
  const { code, type, status } = names.parse(error);
  const numeric = [code, status].map(Number).find((number) => number >= 400 && number < 600);
  const said = typeof error === 'string' ? error : JSON.stringify(error);
  const name = typeof error === 'string' ? error.replaceAll(' ', '_') : `${code} ${type} ${status}`;
  const named = statusByName.find(([, pattern]) => pattern.test(name))?.[0];
  return new ProviderError(said, { status: numeric ?? named ?? otherwise, body: JSON.stringify({ error }) });
}
