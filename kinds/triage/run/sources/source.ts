/**
 * What a triage agent may read. A source throws `QueryError` for the agent's own mistake, which goes
 * back to it, and a `Fault` when it is down, which keeps the attempt out of the rate.
 */

import type { Env } from '../../../../domain/env.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { messageOf } from '../../../../domain/problems.js';
import type { Issue } from '../../schema/issue.js';
import type { SourceName } from '../../schema/sources.js';

export class QueryError extends Error {
  override readonly name = 'QueryError';
}

export interface Asking {
  readonly signal: AbortSignal;
  /** Epoch milliseconds. What is later is hidden, where the source knows when things happened. */
  readonly asOf?: number;
  /** Sits out a rate limit, in a way that is not charged to the agent. */
  wait(ms: number, reason: string): Promise<void>;
}

export interface Found<T> {
  items: T[];
  /** Whether the source's `limit` left some out. */
  more: boolean;
}

interface Source {
  /** Throws a fault unless the source answers. */
  ping?(asking: Asking): Promise<void>;
}

export interface Database extends Source {
  /** Each row is one line, as `id=7 | status=paid`. `tables` are those read, as `schema.name`. */
  query(sql: string, asking: Asking): Promise<Found<string> & { tables: string[] }>;
  /** Each table and view that the role may read, with its columns. */
  tables(asking: Asking): Promise<{ name: string; columns: string }[]>;
}

export interface Logs extends Source {
  /** The newest lines that hold every word, oldest first. */
  search(words: string[], asking: Asking): Promise<Found<string>>;
}

export interface Issues extends Source {
  search(words: string[], asking: Asking): Promise<Found<Issue>>;
  read(id: string, asking: Asking): Promise<Issue | undefined>;
}

export interface CodeHit {
  path: string;
  line?: number;
  text: string;
}

export interface Code extends Source {
  search(words: string[], asking: Asking): Promise<Found<CodeHit>>;
  read(path: string, asking: Asking): Promise<string | undefined>;
}

export interface Sources {
  database?: Database;
  logs?: Logs;
  issues?: Issues;
  code?: Code;
}

/** Past this, a row or a line is cut. */
export const longestLine = 2000;

export function firstOf<T>(items: T[], limit: number): Found<T> {
  return { items: items.slice(0, limit), more: items.length > limit };
}

export function holdsAll(text: string, words: string[]): boolean {
  const lower = text.normalize().toLowerCase();
  return words.every((word) => lower.includes(word.normalize().toLowerCase()));
}

export function sourceDown(name: SourceName, cause: unknown): Fault {
  return new Fault('infrastructure', `sources.${name} is down: ${messageOf(cause)}`, { cause });
}

export function secretOf(variable: string, setting: string, env: Env): string {
  const value = env[variable]?.trim();
  if (!value) throw new Fault('permanent', `${variable} is not set on this worker, and ${setting} names it`);
  return value;
}
