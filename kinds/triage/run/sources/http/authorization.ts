import type { Env } from '../../../../../domain/env.js';
import type { SourceName } from '../../../schema/sources.js';
import { secretOf } from '../source.js';

/** Always this header, never GitLab's PRIVATE-TOKEN: `fetch` drops it when a redirect leaves the host. */
export function authorization(
  name: SourceName,
  { tokenEnv, user }: { tokenEnv?: string; user?: string },
  env: Env,
): Record<string, string> {
  if (!tokenEnv) return {};
  const token = secretOf(tokenEnv, `sources.${name}.tokenEnv`, env);
  return {
    authorization: user ? `Basic ${Buffer.from(`${user}:${token}`).toString('base64')}` : `Bearer ${token}`,
  };
}
