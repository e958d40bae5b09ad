import { readFile } from 'node:fs/promises';
import type { CommandRunner, Environment } from '../../../activities/attempt/environment.js';
import { shellTool } from '../../../activities/attempt/shell-tool.js';
import type { AgentEnding, AttemptContext } from '../../../activities/context.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { logOf } from '../../../domain/cluster/log.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { messageOf } from '../../../domain/problems.js';
import { commandTimeoutOf } from '../../../domain/suite/variant.js';
import { eventsOf, survivingEvents, type TraceEvent } from '../../../domain/trace/events.js';
import { runsAsUser } from '../schema/bin-agent.js';
import type { OpsCase } from '../schema/case.js';
import { callsIn } from '../schema/cli-audit.js';
import { isShared } from '../schema/settings.js';
import { readOutput, storeArtifacts, writeLog } from './artifacts.js';
import { suspectsOf, throwIfClusterFailed } from './blame.js';
import { breakageIn } from './broken-script.js';
import { type OpsContext, openOpsContext } from './context.js';
import { execAsUser } from './exec-as-user.js';
import { execInSandbox } from './exec-in-sandbox.js';
import { taskPrompt } from './prompt.js';
import { describeFailure, execScript, journalOutput, lastWords, runScript } from './scripts.js';
import { settle } from './settle.js';
import { afterLastCommand, gradeTask, type OpsEvidence } from './verdict.js';

const limitMs = 10 * 60_000;
/**
 * How long cleanup may take after a cancel, when someone is waiting. It is shorter for a cluster of the try's
 * own, which is about to be deleted anyway.
 */
const hurriedMs = { shared: 60_000, own: 5000 };

const reminder = 'Your reply had no block. Write <command> to run something, or <final> to finish.';

export interface OpsEnvironment extends Environment<OpsEvidence> {
  readonly ops: OpsContext;
}

export function lacksSolution({ scripts }: OpsCase): string | undefined {
  return scripts.solution ? undefined : 'it has no solution.sh';
}

export async function openEnvironment(testCase: OpsCase, context: AttemptContext): Promise<OpsEnvironment> {
  const undos: (() => Promise<unknown>)[] = [];
  const close = async (): Promise<void> => {
    for (let undo = undos.pop(); undo; undo = undos.pop()) await undo().catch(() => undefined);
  };
  if (context.variant.agent === 'reference' && lacksSolution(testCase)) {
    throw new Fault('permanent', `The reference agent cannot attempt this task: ${lacksSolution(testCase)}`);
  }
  try {
    context.progress('waiting for its cluster');
    const ops = await openOpsContext(testCase, context, (undo) => undos.push(undo));
    return { ...(await prepare(ops)), close };
  } catch (error) {
    await close();
    throw error;
  } finally {
    context.progress(undefined);
  }
}

async function prepare(ops: OpsContext): Promise<Omit<OpsEnvironment, 'close'>> {
  const { testCase, variant, cluster, journal } = ops;
  const { runs } = agentOf(variant);
  const runsNoCommands = runs === 'nowhere' || runs === 'remote';
  await journal.append({ type: 'note', text: cluster.caveat, caveat: true });
  const commands: CommandRunner = runsNoCommands ? { exec: ops.host.exec } : await agentCommands(ops);

  // What a lost try's agent did must not count for this one.
  if (ops.isRetry && isShared(ops.setting)) await cleanUp(ops);
  let cleaned: Promise<void> | undefined;
  const cleanUpOnce = (): Promise<void> => (cleaned ??= cleanUp(ops));
  ops.defer(cleanUpOnce);
  // What the agent left running must not act on the cluster while it is verified or cleaned up.
  const endAgent = async (): Promise<void> => commands.endProcesses?.();
  ops.defer(endAgent);
  await setUp(ops);
  const isSuspect = await suspectsOf(ops);

  const bringsOwnPrompt = runs === 'host' || runsNoCommands;
  return {
    ops,
    ...commands,
    system: bringsOwnPrompt ? '' : await readFile(new URL('prompts/system.txt', import.meta.url), 'utf8'),
    task: taskPrompt(testCase),
    tools: runsNoCommands
      ? []
      : [shellTool('Runs a bash command, with kubectl at hand.', commands, commandTimeoutOf(variant))],
    budget: { time: testCase.timeout },
    objection: () =>
      variant.protocol === 'text' ? blockReminder(survivingEvents(journal.events)) : undefined,
    applyReference: async () => (await runScript(ops, 'solution'))?.stdout ?? '',
    async collect(ending) {
      await endAgent();
      const evidence = await examine(ops, ending);
      if (gradeTask(testCase, evidence).outcome === 'fail') await throwIfClusterFailed(ops, isSuspect);
      await cleanUpOnce();
      return { ...evidence, artifacts: await storeArtifacts(ops) };
    },
  };
}

async function agentCommands(ops: OpsContext): Promise<CommandRunner> {
  return runsAsUser(ops.variant) ? { exec: await execAsUser(ops) } : execInSandbox(ops);
}

async function setUp(ops: OpsContext): Promise<void> {
  const exit = await runScript(ops, 'setup');
  if (!exit || exit.code === 0) return;
  await throwIfClusterFailed(ops, () => ops.testCase.node !== false);
  throw new Fault('infrastructure', describeFailure(`The setup script ${ops.testCase.scripts.setup}`, exit));
}

async function examine(ops: OpsContext, { answer }: AgentEnding): Promise<OpsEvidence> {
  const { variant, journal, paths, setting } = ops;
  const events = survivingEvents(journal.events);
  // k8s-ai-bench's generic agent prints its whole conversation, and tasks written for it expect that.
  const printsAll = variant.asUser && variant.protocol === 'text';
  const output = afterLastCommand(printsAll ? logOf(events.filter(({ type }) => type !== 'output')) : answer);
  const cliCalls = callsIn(await readOutput(paths.audit));
  await writeLog(ops, logOf(events));
  return { provider: setting.provider, output, cliCalls, verifier: await verify(ops), artifacts: {} };
}

async function verify(ops: OpsContext): Promise<OpsEvidence['verifier']> {
  const script = ops.testCase.scripts.verifier;
  if (script) await settle(ops);
  const exit = await runScript(ops, 'verifier');
  if (!script || !exit) return undefined;
  const missing = exit.code !== 0 && (await breakageIn(exit, ops.paths.copy));
  if (missing) throw new Fault('permanent', `The verifier could not run: ${missing}`);
  return { exitCode: exit.code, lastLine: lastWords(exit) };
}

/** Small models often think aloud for a turn. A second reply in a row with no block is taken as the answer. */
function blockReminder(events: readonly TraceEvent[]): string | undefined {
  const [last, before] = eventsOf(events, 'model_call').toReversed();
  const wasReminded = before?.toolCalls.length === 0;
  return !last || wasReminded || last.text.includes('<final>') ? undefined : reminder;
}

/** Runs even when the try was interrupted. Its failure is a warning, and changes no result. */
async function cleanUp(ops: OpsContext): Promise<void> {
  const { signal, setting, journal } = ops;
  const limit = new AbortController();
  const stopIn = (ms: number): unknown => setTimeout(() => limit.abort(), ms).unref();
  const hurry = (): unknown => stopIn(hurriedMs[isShared(setting) ? 'shared' : 'own']);
  stopIn(limitMs);
  if (signal.aborted) hurry();
  else signal.addEventListener('abort', hurry);
  const warn = (text: string): Promise<unknown> => journal.append({ type: 'note', text: `Warning: ${text}` });
  try {
    const exit = await execScript(ops, 'cleanup', limit.signal);
    if (!exit || signal.aborted) return;
    await journalOutput(ops, 'cleanup', exit);
    if (exit.code !== 0) await warn(describeFailure('cleanup', exit));
  } catch (error) {
    await warn(`cleanup did not run: ${messageOf(error)}`).catch(() => undefined);
  }
}
