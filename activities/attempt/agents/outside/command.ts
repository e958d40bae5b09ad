import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../../../../adapters/paths.js';
import type { Mount } from '../../../../adapters/sandbox/sandbox.js';
import { scratchOf, withScratch } from '../../../../adapters/sandbox/scratch.js';
import { commandAgent as commandSpec } from '../../../../domain/agents/outside.js';
import type { Agent, AgentContext } from '../agent.js';
import { runProgram } from './run-program.js';
import { toolOfferOf } from './tool-offer.js';

/** Any program: it starts in the workspace, reads the prompt on stdin and answers on stdout. */
export const commandAgent: Agent = {
  run: (context) =>
    withScratch(scratchOf(context.services), (folder) =>
      runProgram(context, {
        tools: toolOfferOf(context).served,
        async prepare() {
          const { command, mounts, env } = commandSpec.parse(context.variant.agent);
          const declared = mounts.map((mount) => resolve(context.suite.folder, mount));
          const words = await Promise.all(command.map((word) => place(word, declared, folder, context)));
          return {
            argv: words.map(({ word }) => word),
            env,
            mounts: [...declared.map((source) => ({ source })), ...words.flatMap(({ mount }) => mount ?? [])],
          };
        },
      }),
    ),
};

/**
 * Replaces each word of the command that names a frozen file with that file's original path, so that the script
 * finds its mounts beside it.
 */
async function place(
  word: string,
  declared: string[],
  folder: string,
  { suite, variant, services }: AgentContext,
): Promise<{ word: string; mount?: Mount }> {
  const blob = Object.hasOwn(variant.files, word) ? variant.files[word] : undefined;
  if (!blob) return { word };
  const path = resolve(suite.folder, word);
  if (declared.some((mount) => isInside(path, mount))) return { word: path };
  const source = join(folder, path);
  await mkdir(dirname(source), { recursive: true });
  await writeFile(source, runnable(await services.blobs.get(blob)), { mode: 0o755 });
  return suite.sandbox === 'none' ? { word: source } : { word: path, mount: { source, target: path } };
}

/** A script saved on Windows names an interpreter that does not exist, and breaks a shell on every line. */
function runnable(file: Buffer): Buffer | string {
  const isWindowsScript = /^(\uFEFF#!|#![^\n]*\r\n)/.test(file.subarray(0, 256).toString());
  return isWindowsScript ? new TextDecoder().decode(file).replaceAll('\r\n', '\n') : file;
}
