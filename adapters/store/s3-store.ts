import { createReadStream, createWriteStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { paginateListObjectsV2, S3, S3ServiceException } from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import type { Env } from '../../domain/env.js';
import { awsRequestHandler } from '../proxy.js';
import type { Store } from './store.js';

/** A missing bucket is also a 404, and must not read as an empty store. */
function onAbsent<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof S3ServiceException && ['NoSuchKey', 'NotFound'].includes(error.name)) return value;
    throw error;
  };
}

function clientFor(env: Env): S3 {
  // The lock file holds a release that runs on Node 20, so its notice about later ones is noise.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL;
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  return new S3({
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (endpoint ? 'us-east-1' : undefined),
    followRegionRedirects: true,
    requestHandler: awsRequestHandler(env),
    ...(accessKeyId &&
      secretAccessKey && {
        credentials: { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN },
      }),
    // Compatible servers seldom have a DNS name per bucket, or Amazon's newer checksums.
    ...(endpoint && {
      endpoint,
      forcePathStyle: true,
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
    }),
  });
}

/** Without its length, the SDK takes an empty body for a stream, and warns. */
function sized(Body: string | Uint8Array): { Body: string | Uint8Array; ContentLength: number } {
  return { Body, ContentLength: Buffer.byteLength(Body) };
}

export class S3Store implements Store {
  readonly #client: S3;
  readonly #bucket: string;
  readonly #root: string;

  constructor(
    readonly location: string,
    env: Env,
  ) {
    const [bucket = '', ...folders] = location.slice('s3://'.length).split('/').filter(Boolean);
    this.#client = clientFor(env);
    this.#bucket = bucket;
    this.#root = folders.map((folder) => `${folder}/`).join('');
  }

  async get(key: string): Promise<Buffer | undefined> {
    const body = await this.#read(key);
    return body && buffer(body);
  }

  has(key: string): Promise<boolean> {
    return this.#client.headObject(this.#at(key)).then(() => true, onAbsent(false));
  }

  async put(key: string, body: string | Uint8Array): Promise<void> {
    await this.#client.putObject({ ...this.#at(key), ...sized(body) });
  }

  /** 412: the key exists. 409: it raced with another write, and S3 asks for a retry. */
  async putIfAbsent(key: string, body: string | Uint8Array): Promise<boolean> {
    for (let conflicts = 0; ; conflicts++) {
      try {
        await this.#client.putObject({ ...this.#at(key), ...sized(body), IfNoneMatch: '*' });
        return true;
      } catch (error) {
        const status = error instanceof S3ServiceException && error.$metadata.httpStatusCode;
        if (status === 412) return false;
        if (status !== 409 || conflicts === 5) throw error;
      }
    }
  }

  async upload(key: string, file: string): Promise<void> {
    const params = { ...this.#at(key), Body: createReadStream(file) };
    await new Upload({ client: this.#client, params, partSize: 16 * 2 ** 20 }).done();
  }

  async download(key: string, file: string): Promise<boolean> {
    const body = await this.#read(key);
    if (body) await pipeline(body, createWriteStream(file));
    return body !== undefined;
  }

  async list(prefix: string): Promise<string[]> {
    const keys: string[] = [];
    for await (const page of this.#pages(prefix)) {
      keys.push(...(page.Contents ?? []).map(({ Key = '' }) => Key.slice(this.#root.length)));
    }
    // Consoles and some servers keep a folder as an object whose key ends in a slash.
    return keys.filter((key) => !key.endsWith('/')).sort();
  }

  async folders(prefix: string): Promise<string[]> {
    const start = this.#root.length + prefix.length;
    const names: string[] = [];
    for await (const page of this.#pages(prefix, '/')) {
      names.push(...(page.CommonPrefixes ?? []).map(({ Prefix = '' }) => Prefix.slice(start, -1)));
    }
    return names.sort();
  }

  async delete(key: string): Promise<void> {
    await this.#client.deleteObject(this.#at(key));
  }

  #at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.#bucket, Key: this.#root + key };
  }

  #read(key: string): Promise<Readable | undefined> {
    return this.#client.getObject(this.#at(key)).then(({ Body }) => Body as Readable, onAbsent(undefined));
  }

  #pages(prefix: string, Delimiter?: string): ReturnType<typeof paginateListObjectsV2> {
    const input = { Bucket: this.#bucket, Prefix: this.#root + prefix, Delimiter };
    return paginateListObjectsV2({ client: this.#client }, input);
  }
}
