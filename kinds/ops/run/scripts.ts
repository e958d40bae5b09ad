import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptContext } from '../../../activities/context.js';
import { userPath } from '../../../adapters/paths.js';
import { requireProgram } from '../../../adapters/programs/programs.js';
import { withTimeLimit } from '../../../adapters/programs/time-limit.js';
import type { Exit } from '../../../adapters/sandbox/sandbox.js';
import { lastLines } from '../../../domain/cluster/log.js';
import { toMs } from '../../../domain/suite/fields.js';
import type { ScriptRole } from '../schema/case.js';
import { benchEnv, type OpsContext } from './context.js';

const powerShellFlags = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-File'];

/** The least time that a task's scripts get. A task may set a very short timeout in order to limit its agent. */
const shortestLimitMs = 60_000;

/** Runs one of the task's scripts, if it has that one, and journals what it prints. */
export async function runScript(ops: OpsContext, role: ScriptRole): Promise<Exit | undefined> {
  const limitMs = Math.max(toMs(ops.testCase.timeout), shortestLimitMs);
  const exit = await withTimeLimit(limitMs, ops.signal, (signal) => execScript(ops, role, signal));
  ops.signal.throwIfAborted();
  if (exit) await journalOutput(ops, role, exit);
  return exit;
}

export async function execScript(
  ops: OpsContext,
  role: ScriptRole,
  signal: AbortSignal,
): Promise<Exit | undefined> {
  const { testCase, paths, host, progress } = ops;
  const script = testCase.scripts[role];
  if (script === undefined) return undefined;
  const argv = await argvFor(join(paths.task, script), ops);
  const env = {
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    ...benchEnv(ops, role),
  };
  progress(`running ${script}`);
  // Setup may leave something for the agent and the verifier, such as a port-forward.
  const exec = role === 'setup' ? host.launch : host.exec;
  return exec({ argv, env, cwd: folderFor(role, ops), signal }).finally(() => progress(undefined));
}

function folderFor(role: ScriptRole, { suite, paths }: OpsContext): string {
  const named = role === 'verifier' && suite.verifierDir && userPath(suite.verifierDir, suite.folder);
  return named && existsSync(named) ? named : paths.task;
}

async function argvFor(file: string, { services }: OpsContext): Promise<string[]> {
  if (/\.ps1$/i.test(file)) return [await requireProgram('pwsh', services.env), ...powerShellFlags, file];
  const bytes = await readFile(file);
  return bytes.includes(0) || bytes.toString('latin1', 0, 2) === '#!' ? [file] : ['bash', file];
}

export async function journalOutput({ journal }: AttemptContext, source: string, exit: Exit): Promise<void> {
  const { stdout, stderr, code, cutBytes } = exit;
  const text = stdout + (stderr && /[^\n]$/.test(stdout) ? '\n' : '') + stderr;
  await journal.append({ type: 'output', source, text, exitCode: code, cutBytes: cutBytes || undefined });
}

export function lastWords({ stdout, stderr }: Exit): string {
  return lastLines(stdout.trim() || stderr, 1).slice(0, 300);
}

export function describeFailure(script: string, exit: Exit): string {
  const how = exit.killed ? 'ran out of time' : `failed with exit status ${exit.code}`;
  return `${script} ${how}: ${lastLines(exit.stderr.trim() || exit.stdout, 3).slice(-600)}`;
}
