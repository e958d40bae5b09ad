import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Env } from '../../domain/env.js';
import { requireProgram } from '../programs/programs.js';
import { userCacheDir } from '../services.js';

/** The Temporal CLI: from PATH, else conda-forge, else the SDK's own download. */
export async function temporalProgram(env: Env): Promise<string> {
  try {
    return await requireProgram('temporal', env);
  } catch (error) {
    const downloaded = await sdkDownload(join(userCacheDir(env), 'programs', 'temporal-sdk')).catch(
      () => undefined,
    );
    if (!downloaded) throw error;
    return downloaded;
  }
}

/** The SDK downloads only in order to start a server, so start a throwaway one and keep its program. */
async function sdkDownload(downloadDir: string): Promise<string | undefined> {
  await mkdir(downloadDir, { recursive: true });
  const find = async () =>
    (await readdir(downloadDir)).find((name) => /^temporal.*(?<!\.downloading)$/.test(name));
  if (!(await find())) {
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const executable = { type: 'cached-download', version: 'v1.7.0', downloadDir } as const;
    await (await TestWorkflowEnvironment.createLocal({ server: { executable, ip: '127.0.0.1' } })).teardown();
  }
  const name = await find();
  return name && join(downloadDir, name);
}
