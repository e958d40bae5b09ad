import { z } from 'zod';
import { budget } from '../suite/budget.js';
import { tokens } from './usage.js';

/** Why an agent stopped. Whatever the reason, what it left is graded. */
export const stop = z.object({
  reason: z.enum(['answered', 'budget', 'crashed', 'context_full']),
  budget: budget.keyof().optional(),
  detail: z.string().optional(),
  /** Set where the model's last reply was no answer. */
  lastReply: z.enum(['length', 'content-filter', 'malformed-call', 'other']).optional(),
});

const toolCall = z.object({ id: z.string(), name: z.string(), input: z.unknown() });

/** Code that a tool result showed: `surfaced` by a search or a listing, or `read`. */
const sighting = z.object({
  path: z.string(),
  how: z.enum(['surfaced', 'read']),
  lines: z.tuple([z.int(), z.int()]).optional(),
});

const stamp = z.object({
  format: z.literal(1),
  /** The position in the attempt's journal, from 0. */
  seq: z.int(),
  try: z.int(),
  at: z.iso.datetime(),
  /** The agent's own time so far. */
  clockMs: z.number(),
  /** A fork took it from the attempt that it goes on from. It counts toward the agent's budget, and is on no bill. */
  kept: z.boolean().optional(),
});

const ms = z.number().nonnegative();
const cutBytes = z.number().optional();

/** What a model call cost. */
const bill = {
  /** Which of its variant's `models` the agent asked for. */
  askedAs: z.string().optional(),
  tokens,
  /** Null when the model's price is unknown. */
  usd: z.number().nullable(),
  /** The provider reported no usage, so `tokens` and `usd` are worked out from the length of the text. */
  estimated: z.boolean().optional(),
  /** It was given up before any reply came, so whether the provider billed it is unknown. */
  unanswered: z.boolean().optional(),
};

/** What is kept of any call to a model, whoever made it. */
const call = {
  model: z.string(),
  text: z.string(),
  finishReason: z.string().optional(),
  ...bill,
  /** The reply broke off, or was given up. It counts for the bill and for nothing else. */
  interrupted: z.boolean().optional(),
  /** The request's settings as the provider got them: all but the conversation and the tools. */
  sent: z.record(z.string(), z.unknown()).optional(),
  ms,
};

export const traceEvent = z.discriminatedUnion('type', [
  /** `resumed`: it goes on from the earlier tries' steps. Otherwise those are lost, but still paid for. */
  stamp.extend({ type: z.literal('try_started'), worker: z.string(), resumed: z.boolean() }),
  stamp.extend({
    type: z.literal('prompt'),
    role: z.enum(['system', 'user']),
    text: z.string(),
    /** From here on, a fork sends it in place of the first prompt of this role. */
    replaces: z.boolean().optional(),
  }),
  stamp.extend({
    type: z.literal('model_call'),
    ...call,
    reasoning: z.string().optional(),
    toolCalls: z.array(toolCall),
    /** The reply as the provider wants it sent back, with its signatures and ids. */
    message: z.unknown().optional(),
  }),
  stamp.extend({
    type: z.literal('tool_result'),
    callId: z.string(),
    name: z.string(),
    input: z.unknown().optional(),
    output: z.string(),
    isError: z.boolean(),
    ms,
    cutBytes,
    seen: z.array(sighting).optional(),
    /** Facts for the grader that the agent is not shown, such as the tables that a query read. */
    facts: z.record(z.string(), z.json()).optional(),
    /** A fork put this output in place of the tool's own. */
    replaced: z.boolean().optional(),
  }),
  stamp.extend({ type: z.literal('wait'), reason: z.string(), ms }),
  /** What a program printed: an outside agent, a setup script, the hidden tests, a verifier. */
  stamp.extend({
    type: z.literal('output'),
    source: z.string(),
    text: z.string(),
    exitCode: z.int().nullable().optional(),
    cutBytes,
  }),
  /** With `caveat`, reports repeat the text: it changes how the score should be read. */
  stamp.extend({
    type: z.literal('note'),
    text: z.string(),
    caveat: z.boolean().optional(),
    /** In a case of several steps, the agent starts a new conversation here. */
    beginsStep: z.boolean().optional(),
  }),
  /** The agent's work is over, and `evidence` holds all that grading needs of the live environment. */
  stamp.extend({ type: z.literal('finished'), answer: z.string(), stop, evidence: z.unknown() }),
  stamp.extend({
    type: z.literal('judge_call'),
    ...call,
    purpose: z.string(),
    /** A hash of every input, so that a retried grade finds its reply and a changed one does not. */
    key: z.string(),
    system: z.string(),
    prompt: z.string(),
  }),
  /** A reply that its try could not journal: another had taken over, or the store was away. Nobody acted on it, but it was billed. */
  stamp.extend({
    type: z.literal('late_call'),
    by: z.enum(['agent', 'judge']),
    ...bill,
  }),
]);

export type Stop = z.infer<typeof stop>;
export type ToolCall = z.infer<typeof toolCall>;
export type Sighting = z.infer<typeof sighting>;
export type TraceEvent = z.infer<typeof traceEvent>;
export type EventOf<T extends TraceEvent['type']> = Extract<TraceEvent, { type: T }>;

type Unstamped<E> = E extends unknown ? Omit<E, keyof z.infer<typeof stamp>> : never;

/** An event before the journal has stamped it. */
export type NewEvent = Unstamped<TraceEvent>;

export { eventsOf, promptInForce, stepEvents, survivingEvents } from './select-events.js';
