import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import type * as Onnx from 'onnxruntime-common';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { withLock } from '../../programs/lock.js';
import { userCacheDir } from '../../services.js';

/** The version that the stored embeddings were made with. It needs no install script. */
const version = '1.17.0';

/** The ONNX runtime is 98 MB and only local embeddings need it, so npm installs it into the user's cache on first use. */
export async function onnxRuntime(env: Env): Promise<typeof Onnx> {
  const prefix = join(userCacheDir(env), 'programs', `onnxruntime-node-${version}`);
  const marker = join(prefix, '.installed');
  await withLock(`${prefix}.lock`, async () => {
    if (existsSync(marker)) return;
    process.stderr.write(`Installing onnxruntime-node ${version} with npm into ${prefix}\n`);
    await mkdir(prefix, { recursive: true });
    const args = [
      'install',
      '--prefix',
      prefix,
      '--global=false',
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
    ];
    const options = { env, all: true, reject: false, stdin: 'ignore' } as const;
    const { failed, all, shortMessage } = await execa(
      'npm',
      [...args, `onnxruntime-node@${version}`],
      options,
    );
    if (failed)
      throw new Fault(
        'permanent',
        `Local embeddings need onnxruntime-node, which npm could not install:\n${all?.slice(-2000) || shortMessage}`,
      );
    await writeFile(marker, '');
  });
  return createRequire(marker)('onnxruntime-node');
}
