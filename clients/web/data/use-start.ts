import { useRef } from 'react';
import type { LiveStatus } from '../../api/schemas.js';
import { send } from './source.js';

/** Asks for a new run. A request that is sent again after its reply was lost does not pay for a second one. */
export function useStart<Answer = LiveStatus>(): (path: string, body?: object) => Promise<Answer> {
  const keys = useRef(new Map<string, string>()).current;
  return async (path, body) => {
    const request = JSON.stringify([path, body]);
    const key = keys.get(request) ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
    keys.set(request, key);
    const made = await send<Answer>(path, body, { headers: { 'idempotency-key': key } });
    keys.delete(request);
    return made;
  };
}
