/**
 * Bytes by key. Keys are `/`-separated, with no empty, `.` or `..` part. A write is whole or absent,
 * and visible to every reader once it returns. An outage is a `store` fault.
 */
export interface Store {
  /** A folder's path or an s3:// URL. */
  readonly location: string;
  get(key: string): Promise<Buffer | undefined>;
  has(key: string): Promise<boolean>;
  put(key: string, body: string | Uint8Array): Promise<void>;
  /** False when the key exists. Of several writers at once, exactly one gets true. */
  putIfAbsent(key: string, body: string | Uint8Array): Promise<boolean>;
  /** Like `put`, streaming from a file of any size. */
  upload(key: string, file: string): Promise<void>;
  /** Like `get`, streaming to a file. False when the key does not exist. */
  download(key: string, file: string): Promise<boolean>;
  /** Every key below a prefix that ends in `/`, sorted. */
  list(prefix: string): Promise<string[]>;
  /** The names of the folders directly below a prefix that is empty or ends in `/`, sorted. */
  folders(prefix: string): Promise<string[]>;
  delete(key: string): Promise<void>;
}

export function checkKey(key: string): string {
  const parts = key.replace(/\/$/, '').split('/');
  if (parts.some((part) => ['', '.', '..'].includes(part) || /[\\\0]/.test(part))) {
    throw new Error(`${JSON.stringify(key)} is not a valid store key`);
  }
  return key;
}
