import type { Retry } from '../../models/retries.js';

export interface Embedded {
  vectors: ArrayLike<number>[];
  /** As the provider billed them. */
  tokens: number;
}

/** How a caller stops a call, and what it does while an endpoint is rate-limited or down. */
export interface Waiting {
  signal: AbortSignal;
  onRetry(retry: Retry): Promise<void>;
}

export interface Embedder {
  /** The part of a chunk or query that the model is given. Vectors are cached by it. */
  digest(text: string): string;
  /** One vector for each text, which depends on that text alone. */
  embed(texts: readonly string[], waiting: Waiting): Promise<Embedded>;
}
