import type { NewEvent, ToolCall } from '../trace/events.js';
import type { OwnResult, Said } from './dialect.js';

/** The name that Codex and Claude Code (`mcp__retrial__x`) or Gemini CLI (`mcp_retrial_x`) gives our tools. */
const servedPrefix = /^mcp_+retrial_+/;

const maxCharacters = 2 ** 20;

interface OpenCall {
  call: ToolCall;
  /** The name as the model wrote it. */
  spoken: string;
  since: number;
}

/**
 * Turns an agent's traffic into the steps that `loop` would have recorded. Every request repeats the
 * conversation, so this remembers what is already on record and which tool calls await their results.
 */
export class Transcript {
  readonly #recorded: Set<string>;
  readonly #ids = new Set<string>();
  /** Some servers number every reply's calls afresh. */
  readonly #reusedIds = new Set<string>();
  readonly #open: OpenCall[] = [];

  /** `given` are the texts that the agent was handed, which are on record already. */
  constructor(given: string[]) {
    this.#recorded = new Set(given.map((text) => shortened(text.trim())));
  }

  /** How many tool calls the model has made that have no result yet. */
  get openCalls(): number {
    return this.#open.length;
  }

  awaits(name: string): boolean {
    return this.#open.some(({ call }) => call.name === name);
  }

  /** Notes a reply's calls, and returns them as the trace should show them. */
  called(calls: ToolCall[], now: number): ToolCall[] {
    return calls.map(({ id, name, input }) => {
      const call = { id: id || this.#newId(), name: name.replace(servedPrefix, ''), input };
      (this.#ids.has(call.id) ? this.#reusedIds : this.#ids).add(call.id);
      this.#open.push({ call, spoken: name, since: now });
      return call;
    });
  }

  /** A call that arrived over MCP, under the id of the model's call that led to it, if there was one. */
  served(name: string, input: unknown): ToolCall {
    const named = this.#open.filter(({ call }) => call.name === name);
    const same = named.find(({ call }) => JSON.stringify(call.input) === JSON.stringify(input)) ?? named[0];
    if (same) this.#close(same);
    return { id: same?.call.id ?? this.#newId(), name, input };
  }

  /** The results of the agent's own tools that a request brings for the first time. */
  results(conversation: Said[], now: number): NewEvent[] {
    const recent = new Set(sinceLastReply(conversation));
    // An agent may put each of a reply's calls just before its result. There only an id tells new from old.
    const isCertain = (id = '') => this.#ids.has(id) && !this.#reusedIds.has(id);
    return conversation.flatMap((said): NewEvent[] => {
      const open =
        said.role === 'tool' && (recent.has(said) || isCertain(said.callId)) && this.#answeredBy(said);
      if (!open) return [];
      this.#close(open);
      const { id: callId, name, input } = open.call;
      const result = {
        output: shortened(said.output),
        isError: said.isError ?? false,
        ms: Math.round(now - open.since),
      };
      return [{ type: 'tool_result', callId, name, input, ...result, facts: { own: true } }];
    });
  }

  /** The prompts that a request brings for the first time: at most one event for each role. */
  prompts(conversation: Said[]): NewEvent[] {
    const recent = new Set(sinceLastReply(conversation));
    const fresh = conversation.flatMap((said, position) => {
      if (!('text' in said) || (said.role === 'user' && !recent.has(said))) return [];
      const text = shortened(said.text.trim());
      // The same words later in a conversation are a new message. At the same place they are a retry.
      const key = said.role === 'user' && recent.size < conversation.length ? `${position}:${text}` : text;
      if (!text || this.#recorded.has(key)) return [];
      this.#recorded.add(key);
      return [said];
    });
    return (['system', 'user'] as const).flatMap((role): NewEvent[] => {
      const texts = fresh.filter((said) => said.role === role).map(({ text }) => text);
      return texts.length > 0 ? [{ type: 'prompt', role, text: shortened(texts.join('\n\n')) }] : [];
    });
  }

  /** Gemini's calls may have no ids, and its clients then make up their own. */
  #answeredBy({ callId, name }: OwnResult): OpenCall | undefined {
    return callId && this.#ids.has(callId)
      ? this.#open.find(({ call }) => call.id === callId)
      : this.#open.find(({ spoken }) => spoken === name);
  }

  #close(open: OpenCall): void {
    this.#open.splice(this.#open.indexOf(open), 1);
  }

  #newId(): string {
    const id = `gateway-${this.#ids.size + 1}`;
    this.#ids.add(id);
    return id;
  }
}

function sinceLastReply(conversation: Said[]): Said[] {
  return conversation.slice(conversation.findLastIndex(({ role }) => role === 'assistant') + 1);
}

function shortened(text: string): string {
  const over = text.length - maxCharacters;
  return over > 0 ? `${text.slice(0, maxCharacters)}\n[... ${over} characters cut ...]` : text;
}
