import { EventSourceParserStream } from 'eventsource-parser/stream';
import { useEffect, useEffectEvent, useSyncExternalStore } from 'react';
import { retryMs } from './answered.js';
import { request } from './source.js';

function onVisibility(notify: () => void): () => void {
  document.addEventListener('visibilitychange', notify);
  return () => document.removeEventListener('visibilitychange', notify);
}

/**
 * Follows server-sent events while `wanted`, and reconnects at whatever `path` is by then. EventSource cannot
 * send a token. A hidden tab lets go, because a browser has only six connections for all of a server's tabs.
 */
export function useStream(
  wanted: boolean,
  path: string,
  onEvent: (name: string, data: unknown) => void,
): void {
  const isHidden = useSyncExternalStore(onVisibility, () => document.hidden);
  const deliver = useEffectEvent(onEvent);
  const open = useEffectEvent((signal: AbortSignal) => request(path, { signal }));
  useEffect(() => {
    if (!wanted || isHidden) return;
    const stopper = new AbortController();
    const listen = async () => {
      const { body } = await open(stopper.signal);
      const reader = body
        ?.pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())
        .getReader();
      for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
        deliver(next.value.event ?? '', JSON.parse(next.value.data));
      }
    };
    // A stream's failure is not shown here, because the page already shows a notice when the connection is lost.
    const follow = () =>
      stopper.signal.aborted ||
      listen()
        .catch(() => {})
        .then(() => setTimeout(follow, retryMs));
    follow();
    return () => stopper.abort();
  }, [wanted, isHidden]);
}
