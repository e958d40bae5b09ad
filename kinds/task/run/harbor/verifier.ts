/** Runs a step's verifier once its agent has ended, so that nothing which the agent planted counts. */
import { sha256 } from '../../../../adapters/store/keys.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { formatMs, oneLine } from '../../../../domain/report/text.js';
import type { Scores } from '../../../../domain/runs/scores.js';
import { type HarborStep, passes, type StepResult } from '../../schema/harbor.js';
import { filled } from './images.js';
import { parseRewards } from './rewards.js';
import { setUpStep } from './step-setup.js';
import { BrokenContainer, excludeFlags, scriptText, Terminal } from './terminal.js';

const artifactsFolder = { source: '/logs/artifacts', name: '/logs/artifacts', exclude: [] };
const meddled =
  "A process that an agent left running wrote to the tests or the rewards, so the agent's processes were killed before the verifier's result was taken.";

/** What the container held before any agent was in it. */
export interface Untouched {
  processes: string;
  /** The image's own /tests, which the task's are copied over. */
  tests: Buffer | undefined;
}

interface Reading {
  rewards: Scores;
  /** Whether it shows signs of another writer than the verifier. */
  isDoubtful: boolean;
}

/** The verifier gave no result, and the agent's work may be why. */
class Obstructed extends Error {}

export async function untouchedState(terminal: Terminal): Promise<Untouched> {
  const processes = (await terminal.script('processes', [''])).replaceAll('\n', ' ');
  return { processes, tests: await terminal.save('/tests') };
}

/** Throws where the verifier gives no reward, which is an error and not a 0. */
export async function verify(
  terminal: Terminal,
  step: HarborStep,
  untouched: Untouched,
): Promise<StepResult> {
  try {
    await collectArtifacts(terminal, step);
    const rewards = step.verifier.separate
      ? await verifyApart(terminal, step)
      : await verifyInPlace(terminal, step, untouched);
    return { name: step.name, rewards };
  } catch (error) {
    if (!(error instanceof Obstructed || error instanceof BrokenContainer)) throw error;
    // Work that hangs the verifier or wrecks the container has failed, provided that the verifier runs without it.
    const names = Object.keys(await verifyUntouched(terminal, step));
    return {
      name: step.name,
      rewards: Object.fromEntries(names.map((name) => [name, 0])),
      remark: error.message,
    };
  }
}

async function collectArtifacts(terminal: Terminal, { collect, artifacts }: HarborStep): Promise<void> {
  const { journal } = terminal.context;
  for (const { command, user, timeoutMs } of collect) {
    const {
      stdout,
      stderr,
      code: exitCode,
    } = await terminal.run(command, timeoutMs, { user, maxOutputBytes: 32_000 });
    await journal.append({ type: 'output', source: 'collect', text: stdout + stderr, exitCode });
  }
  for (const { source, name, exclude } of [artifactsFolder, ...artifacts]) {
    const script = `(\n${await scriptText('show-artifact')}\n) || true`;
    const { stdout: text, cutBytes } = await terminal.asRoot(
      script,
      [source.slice(1), ...excludeFlags(exclude)],
      { maxOutputBytes: 256_000 },
    );
    if (text)
      await journal.append({
        type: 'output',
        source: `artifact ${name}`,
        text,
        cutBytes: cutBytes || undefined,
      });
  }
}

async function verifyInPlace(terminal: Terminal, step: HarborStep, untouched: Untouched): Promise<Scores> {
  const fallsForDecoy = async () => {
    await terminal.script('clear', [terminal.workdir]);
    return (await terminal.script('decoy', [])).trim() !== 'untouched';
  };
  // They are left running, since the task may have been to start a server.
  const hasLeftProcesses = (await terminal.script('processes', [untouched.processes])) !== '';
  if (!hasLeftProcesses) return (await runVerifier(terminal, step, untouched.tests)).rewards;
  if (!(await fallsForDecoy())) {
    const { rewards, isDoubtful } = await runVerifier(terminal, step, untouched.tests);
    if (!isDoubtful) return rewards;
  }
  await terminal.context.journal.append({ type: 'note', text: meddled, caveat: true });
  await terminal.script('processes', [untouched.processes, 'kill']);
  if (await fallsForDecoy())
    throw new Obstructed('something that the agent left kept writing to the tests or the rewards');
  return (await runVerifier(terminal, step, untouched.tests)).rewards;
}

/** The verifier's own containers get the artifacts, and nothing else of the agent's. */
async function verifyApart(agents: Terminal, step: HarborStep): Promise<Scores> {
  const saved = new Map<string, Buffer | undefined>();
  for (const { source, exclude } of [artifactsFolder, ...step.artifacts])
    saved.set(source, await agents.save(source, exclude));
  return inFreshContainers(agents, step, async (terminal) => {
    const ownTests = await terminal.save('/tests');
    for (const [path, archive] of saved) if (archive) await terminal.restore(path, archive);
    return (await runVerifier(terminal, step, ownTests)).rewards;
  });
}

function verifyUntouched(agents: Terminal, step: HarborStep): Promise<Scores> {
  return inFreshContainers(agents, step, async (terminal) => {
    // A later step's setup may need the earlier steps' work, and the verifier can still show that it ends.
    if (!step.verifier.separate) await setUpStep(terminal, { ...step, health: undefined });
    return (await runVerifier(terminal, step, await terminal.save('/tests'), 'verifier, with no agent'))
      .rewards;
  }).catch((error: unknown) => {
    throw error instanceof Obstructed
      ? new Fault('permanent', `There is no reward: ${error.message}, with or without the agent's work`)
      : error;
  });
}

async function inFreshContainers<T>(
  { task, context }: Terminal,
  step: HarborStep,
  use: (terminal: Terminal) => Promise<T>,
): Promise<T> {
  const terminal = await Terminal.open(task, step.verifier.separate ?? task.containers, context);
  return use(terminal).finally(() => terminal.close());
}

async function runVerifier(
  terminal: Terminal,
  step: HarborStep,
  ownTests: Buffer | undefined,
  source = 'verifier',
): Promise<Reading> {
  const { context, workdir } = terminal;
  const { folders, user, timeoutMs, env } = step.verifier;
  await terminal.script('clear', [workdir]);
  if (ownTests) await terminal.restore('/tests', ownTests);
  if (folders.length === 0) await terminal.asRoot('chmod +x /tests/test.sh');
  const programs = new Map<string, string>();
  for (const folder of folders) {
    for (const { path, type, content } of await terminal.upload(folder, '/tests'))
      if (type === 'file' && /^[\w./-]+\.(sh|py)$/.test(path))
        programs.set(`/tests/${path}`, sha256(content));
  }

  await terminal.allow(step.verifier.hosts);
  context.progress('verifying');
  const exit = await terminal.run(await scriptText('verify'), timeoutMs, { user, env: filled(env, context) });
  context.progress(undefined);
  const showLog = 'cat /logs/verifier/test-stdout.txt; [ $# = 0 ] || sha256sum "$@" >&2; exit 0';
  const log = await terminal.asRoot(showLog, [...programs.keys()].slice(0, 500), { maxOutputBytes: 256_000 });
  const text = log.stdout + exit.stderr;
  await context.journal.append({
    type: 'output',
    source,
    text,
    exitCode: exit.code,
    cutBytes: log.cutBytes || undefined,
  });
  if (exit.killed) throw new Obstructed(`the verifier did not end in ${formatMs(timeoutMs)}`);

  const [first, second] = [...exit.stdout.matchAll(/\0(reward\.\w+)\0([^\0]*)/g)].map(
    ([, name = '', held = '']) => parseRewards(name, held),
  );
  if (typeof first !== 'object') {
    const lastLine = oneLine(text.trim().split('\n').at(-1) ?? '', 200);
    throw new Fault(
      'permanent',
      `The verifier wrote ${first ?? 'no reward'}${lastLine && `. Its last line: ${lastLine}`}`,
    );
  }
  const isRewritten = [...log.stderr.matchAll(/^([0-9a-f]{64}) +(\S+)$/gm)].some(
    ([, hash, path = '']) => programs.get(path) !== hash,
  );
  const isContradicted = typeof second === 'object' && passes(first) && !passes(second);
  return { rewards: first, isDoubtful: isRewritten || isContradicted };
}
