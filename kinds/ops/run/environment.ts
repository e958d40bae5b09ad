import { readFile } from 'node:fs/promises';
import type { Stage } from '../../../activities/attempt/environment.js';
import { shellTool } from '../../../activities/attempt/shell-tool.js';
import type { AgentEnding, AttemptContext } from '../../../activities/context.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { logOf } from '../../../domain/cluster/log.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { commandTimeoutOf } from '../../../domain/suite/variant.js';
import { survivingEvents } from '../../../domain/trace/events.js';
import { runsAsUser } from '../schema/bin-agent.js';
import type { OpsCase } from '../schema/case.js';
import { callsIn } from '../schema/cli-audit.js';
import { isShared } from '../schema/settings.js';
import { readOutput, storeArtifacts, writeLog } from './artifacts.js';
import { suspectsOf, throwIfClusterFailed } from './blame.js';
import { blockReminder } from './block-reminder.js';
import { breakageIn } from './broken-script.js';
import { cleanUp } from './cleanup.js';
import { taskPrompt } from './prompt.js';
import { sandboxPlace } from './sandbox-place.js';
import { describeFailure, lastWords, runScript } from './scripts.js';
import { settle } from './settle.js';
import { openSite, type Site } from './site.js';
import { userPlace } from './user-place.js';
import { afterLastCommand, gradeTask, type OpsEvidence } from './verdict.js';

export interface OpsStage extends Stage<OpsEvidence> {
  readonly site: Site;
}

export function lacksSolution({ scripts }: OpsCase): string | undefined {
  return scripts.solution ? undefined : 'it has no solution.sh';
}

export async function openStage(task: OpsCase, context: AttemptContext): Promise<OpsStage> {
  const undos: (() => Promise<unknown>)[] = [];
  const close = async (): Promise<void> => {
    for (let undo = undos.pop(); undo; undo = undos.pop()) await undo().catch(() => undefined);
  };
  if (context.variant.agent === 'reference' && lacksSolution(task)) {
    throw new Fault('permanent', `The reference agent cannot attempt this task: ${lacksSolution(task)}`);
  }
  try {
    context.progress('waiting for its cluster');
    const site = await openSite(task, context, (undo) => undos.push(undo));
    return { ...(await prepare(site)), close };
  } catch (error) {
    await close();
    throw error;
  } finally {
    context.progress(undefined);
  }
}

async function prepare(site: Site): Promise<Omit<OpsStage, 'close'>> {
  const { task, variant, cluster, journal } = site;
  const { runs } = agentOf(variant);
  const runsNoCommands = runs === 'nowhere' || runs === 'remote';
  await journal.append({ type: 'note', text: cluster.caveat, caveat: true });
  const exec = runsNoCommands ? site.host.exec : await (runsAsUser(variant) ? userPlace : sandboxPlace)(site);

  // What a lost try's agent did must not count for this one.
  if (site.isRetry && isShared(site.setting)) await cleanUp(site);
  let cleaned: Promise<void> | undefined;
  const cleanUpOnce = (): Promise<void> => (cleaned ??= cleanUp(site));
  site.defer(cleanUpOnce);
  await setUp(site);
  const isSuspect = await suspectsOf(site);

  const bringsOwnPrompt = runs === 'host' || runsNoCommands;
  return {
    site,
    exec,
    system: bringsOwnPrompt ? '' : await readFile(new URL('prompts/system.txt', import.meta.url), 'utf8'),
    task: taskPrompt(task),
    tools: runsNoCommands
      ? []
      : [shellTool('Runs a bash command, with kubectl at hand.', exec, commandTimeoutOf(variant))],
    budget: { time: task.timeout },
    objection: () =>
      variant.protocol === 'text' ? blockReminder(survivingEvents(journal.events)) : undefined,
    applyReference: async () => (await runScript(site, 'solution'))?.stdout ?? '',
    async collect(ending) {
      const evidence = await examine(site, ending);
      if (gradeTask(task, evidence).outcome === 'fail') await throwIfClusterFailed(site, isSuspect);
      await cleanUpOnce();
      return { ...evidence, artifacts: await storeArtifacts(site) };
    },
  };
}

async function setUp(site: Site): Promise<void> {
  const exit = await runScript(site, 'setup');
  if (!exit || exit.code === 0) return;
  await throwIfClusterFailed(site, () => site.task.node !== false);
  throw new Fault('infrastructure', describeFailure(`The setup script ${site.task.scripts.setup}`, exit));
}

async function examine(site: Site, { answer }: AgentEnding): Promise<OpsEvidence> {
  const { variant, journal, paths, setting } = site;
  const events = survivingEvents(journal.events);
  // k8s-ai-bench's generic agent prints its whole conversation, and tasks written for it expect that.
  const printsAll = variant.asUser && variant.protocol === 'text';
  const output = afterLastCommand(printsAll ? logOf(events.filter(({ type }) => type !== 'output')) : answer);
  const cliCalls = callsIn(await readOutput(paths.audit));
  await writeLog(site, logOf(events));
  return { provider: setting.provider, output, cliCalls, verifier: await verify(site), artifacts: {} };
}

async function verify(site: Site): Promise<OpsEvidence['verifier']> {
  const script = site.task.scripts.verifier;
  if (script) await settle(site);
  const exit = await runScript(site, 'verifier');
  if (!script || !exit) return undefined;
  const missing = exit.code !== 0 && (await breakageIn(exit, site.paths.copy));
  if (missing) throw new Fault('permanent', `The verifier could not run: ${missing}`);
  return { exitCode: exit.code, lastLine: lastWords(exit) };
}
