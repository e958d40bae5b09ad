import type { IncomingHttpHeaders, ServerResponse } from 'node:http';

export interface ScriptedMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

/** A call to the model, in the same terms whatever the protocol. */
export interface ScriptedRequest {
  protocol: 'chat' | 'responses' | 'anthropic' | 'gemini';
  path: string;
  model: string;
  system: string;
  messages: ScriptedMessage[];
  tools: string[];
  /** How many times the assistant has spoken so far. */
  turn: number;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

export interface ScriptedReply {
  text?: string;
  toolCalls?: { name: string; input: unknown }[];
  /** 100 in and 10 out by default. `input` includes `cacheRead`. */
  tokens?: { input: number; output: number; cacheRead?: number };
  /** Answers with this HTTP error, and bills nothing. */
  status?: number;
  headers?: Record<string, string>;
  /** The error's message. With no `status` it comes in mid-stream, or as a 500 if nothing is streamed. */
  error?: string;
  /** Drops the connection half-way through the reply, and bills nothing. */
  cut?: boolean;
  /** Writes the reply itself, for what only some server does. It bills nothing. */
  raw?(response: ServerResponse): void;
  /** A stream stops half-way until this resolves. */
  pause?: Promise<unknown>;
}

export type Script = (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>;

/** A reply with nothing left to default. */
export interface Answer {
  id: string;
  model: string;
  text: string;
  toolCalls: { id: string; name: string; input: unknown }[];
  tokens: { input: number; output: number; cacheRead: number };
}

export type Conversation = Pick<ScriptedRequest, 'model' | 'system' | 'messages' | 'tools'>;

/** One provider's wire format. */
export interface Dialect<Body = never> {
  protocol: ScriptedRequest['protocol'];
  path: RegExp;
  read(body: Body, path: string): Conversation & { streamed: boolean };
  whole(answer: Answer, body: Body): unknown;
  /** Server-sent events, each complete. */
  stream(answer: Answer, body: Body): string[];
  error(status: number, message: string): unknown;
  errorEvent(message: string): string;
}

export type Content = string | null | undefined | { text?: string }[];

export function textOf(content: Content): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.flatMap((part) => part.text ?? []).join('\n');
}

/** Two pieces, so that every reader has to join deltas. */
export function halves(text: string): string[] {
  const letters = [...text];
  const middle = Math.ceil(letters.length / 2);
  return [letters.slice(0, middle).join(''), letters.slice(middle).join('')].filter(Boolean);
}

export function dataEvent(data: unknown): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}

export function namedEvent(type: string, fields: object = {}): string {
  return `event: ${type}\n${dataEvent({ type, ...fields })}`;
}
