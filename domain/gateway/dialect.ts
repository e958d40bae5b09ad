import { z } from 'zod';
import type { Api, Model } from '../suite/model.js';
import type { Draft } from './draft.js';

export type Json = Record<string, unknown>;

/** A call on its way to the provider. `path` follows the model's base URL. */
export interface Call {
  path: string;
  body: Json;
}

export interface OwnResult {
  callId?: string | undefined;
  name?: string;
  output: string;
  isError?: boolean;
}

/** One message of a conversation, in the same terms whatever the provider. */
export type Said =
  { role: 'system' | 'user'; text: string } | { role: 'assistant' } | ({ role: 'tool' } & OwnResult);

export interface Asked {
  model: string | undefined;
  conversation: Said[];
  /** Work that it wants the provider to do out of our sight, such as searching the web. */
  hosted: string[];
}

/** How one API's replies are read. Both throw for what is no such reply. */
export interface ReplyFormat {
  takeWhole(draft: Draft, reply: unknown): void;
  /** Returns the event as the API's maker would have sent it, where this server sent it otherwise. */
  takeEvent(draft: Draft, event: unknown): unknown;
}

/** One provider's wire format, as far as the gateway must understand it. The rest passes untouched. */
export interface Dialect extends ReplyFormat {
  readonly providers: readonly Api[];
  /** Paths that generate, and are billed. */
  readonly path: RegExp;
  /** The path that counts a prompt's tokens, which is free. */
  readonly countPath?: RegExp;
  /** Throws a ZodError for a malformed call. */
  read(call: Call): Asked;
  /** The call with the suite's model and settings in place of the agent's. */
  pin(call: Call, model: Model): Call;
  /** Whether an event is there only because `pin` asked for it. */
  isOurs?(event: unknown, call: Call): boolean;
}

export const text = z.string().nullish();

export const count = z
  .number()
  .nonnegative()
  .nullish()
  .transform((value) => value ?? 0);

/** A string or a list of parts, as text. A part that has none, such as an image, is shown by its type. */
export const content = z
  .union([z.string(), z.array(z.object({ type: text, text, refusal: text }))])
  .nullish()
  .transform((value) =>
    Array.isArray(value)
      ? value.map((part) => part.text ?? part.refusal ?? `[${part.type}]`).join('\n')
      : (value ?? ''),
  );

/** Tools that run at the provider. Through them an agent could look the answer up. */
export function hostedAmong(tools: { type?: string | null | undefined }[] | null | undefined): string[] {
  const hosted = /^(web_|x_search|file_search|code_|mcp|image_generation)/;
  return (tools ?? []).flatMap(({ type }) => (type && hosted.test(type) ? type : []));
}

export function withSettings(body: Json, settings: Json): Json {
  return {
    ...body,
    ...Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
  };
}
