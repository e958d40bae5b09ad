/** Where in `suite.files` the frozen sources and threads are. */
import type { SourceName } from '../../schema/sources.js';

export const threadsKey = 'threads';

export function sourceKey(name: SourceName): string {
  return `sources.${name}`;
}
