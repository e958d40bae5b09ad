const TIMEOUT_MS = 10_000;

/** Resolves with the receiver's status, whatever it is. Rejects only when there was no answer. */
export async function postJson(url, body, fetcher = fetch) {
  const response = await fetcher(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.body?.cancel();
  return { status: response.status };
}
