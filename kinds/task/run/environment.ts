import { readFile } from 'node:fs/promises';
import type { CommandRunner, Environment } from '../../../activities/attempt/environment.js';
import { shellTool } from '../../../activities/attempt/shell-tool.js';
import type { AttemptContext } from '../../../activities/context.js';
import { withTimeLimit } from '../../../adapters/programs/time-limit.js';
import type { Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { toMs } from '../../../domain/suite/fields.js';
import { commandTimeoutOf } from '../../../domain/suite/variant.js';
import { mark } from '../../../domain/trace/redactor.js';
import { type Check, hasWorkspace, type TaskCase, type TaskEvidence } from '../schema/case.js';
import { startWorkspace, storeWorkspace } from './workspace.js';

/** A question has no system prompt, tool or sandbox, so the model gets just what its author wrote. */
export async function openTask(task: TaskCase, context: AttemptContext): Promise<Environment<TaskEvidence>> {
  const { suite, variant, journal, signal } = context;
  const system = task.shell ? await readFile(new URL('prompts/workspace.txt', import.meta.url), 'utf8') : '';
  let sandbox: Sandbox | undefined;
  const started = async (): Promise<Sandbox> => (sandbox ??= await startWorkspace(task, context));
  // Off the agent's clock.
  if (hasWorkspace(task) || agentOf(variant).runs === 'sandbox') await started();
  const runner: CommandRunner = {
    exec: async (command) => (await started()).exec(command),
    endProcesses: async () => sandbox?.endProcesses(),
  };
  const limit = commandTimeoutOf(variant);
  return {
    ...runner,
    system,
    task: task.prompt,
    tools: task.shell ? [shellTool('Runs a command in the working directory.', runner, limit)] : [],
    async applyReference() {
      const { solution } = task;
      if (solution === undefined) return referenceOf(task) ?? '';
      const { stdout, stderr, code } = await withTimeLimit(toMs(limit), signal, (limited) =>
        runner.exec({ argv: ['sh', '-c', solution], signal: limited }),
      );
      await journal.append({ type: 'output', source: 'solution', text: stdout + stderr, exitCode: code });
      return task.reference ?? stdout.trim();
    },
    async collect({ answer }) {
      if (suite.redact.length > 0 && answer.includes(mark)) {
        const text = 'Patterns in "redact" changed answers, which are graded as they are stored.';
        await journal.append({ type: 'note', text, caveat: true });
      }
      return { workspace: sandbox && (await storeWorkspace(sandbox, context)) };
    },
    close: async () => sandbox?.stop(),
  };
}

/** The task's own or, where every check gives away what it wants, those answers together. */
export function referenceOf({ reference, checks }: TaskCase): string | undefined {
  if (reference !== undefined) return reference;
  const wanted = checks.map(wantedBy);
  if (wanted.includes(undefined)) return undefined;
  const isWhole = ({ type }: Check): boolean => type === 'equals' || type === 'json';
  return wanted[checks.findIndex(isWhole)] ?? wanted.join('\n');
}

function wantedBy(check: Check): string | undefined {
  if (check.type === 'json') return 'const' in check.schema ? JSON.stringify(check.schema.const) : undefined;
  if (check.type === 'number' || check.type === 'choice') return `Answer: ${check.expected}`;
  return check.type === 'equals' || check.type === 'contains' ? check.expected : undefined;
}
