import { resolve } from 'node:path';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { InputError, messageOf } from '../../domain/problems.js';
import { FolderStore } from './folder-store.js';
import { checkKey, type Store } from './store.js';

export async function openStore(location: string, env: Env): Promise<Store> {
  if (/^s3:\/\/[^/]/i.test(location)) {
    const { S3Store } = await import('./s3-store.js');
    return guarded(new S3Store(location, env));
  }
  if (/^\w+:\/\//.test(location)) {
    throw new InputError(`RETRIAL_STORE is ${location}. Use a folder's path, or s3://bucket/prefix.`);
  }
  return guarded(new FolderStore(resolve(location)));
}

/** What holds for every store: keys cannot escape it, and its failures are `store` faults. */
function guarded(store: Store): Store {
  const guard =
    <Rest extends unknown[], Result>(
      method: (key: string, ...rest: Rest) => Promise<Result>,
      takesRoot = false,
    ) =>
    async (key: string, ...rest: Rest): Promise<Result> =>
      method.call(store, takesRoot && key === '' ? key : checkKey(key), ...rest).catch((cause: unknown) => {
        throw new Fault('store', `The store at ${store.location} failed: ${messageOf(cause)}`, { cause });
      });
  return {
    location: store.location,
    get: guard(store.get),
    has: guard(store.has),
    put: guard(store.put),
    putIfAbsent: guard(store.putIfAbsent),
    upload: guard(store.upload),
    download: guard(store.download),
    list: guard(store.list),
    folders: guard(store.folders, true),
    delete: guard(store.delete),
  };
}
