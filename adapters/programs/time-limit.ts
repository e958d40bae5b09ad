/** On Node 20, an `AbortSignal.timeout` inside `AbortSignal.any` can be collected before it fires. */
export async function withTimeLimit<T>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), ms);
  return work(AbortSignal.any([signal, limit.signal])).finally(() => clearTimeout(timer));
}
