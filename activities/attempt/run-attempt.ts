import { workerIdentity } from '../../adapters/temporal/identity.js';
import { agentOf } from '../../domain/agents/agents.js';
import { callsOf, keptEvents } from '../../domain/forks/kept-events.js';
import type { Case } from '../../domain/kinds.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { budgetOf } from '../../domain/suite/budget.js';
import { eventsOf } from '../../domain/trace/events.js';
import type { Redactor } from '../../domain/trace/redactor.js';
import { totalsOf } from '../../domain/trace/totals.js';
import type { ActivityContext, AgentEnding, AttemptContext } from '../context.js';
import { type Opened, openAttempt } from '../open-context.js';
import type { Agent } from './agents/agent.js';
import { agentFor } from './agents/registry.js';
import type { Environment } from './environment.js';
import { Meter } from './meter.js';
import { journalPrompt } from './prompt.js';

export async function runAttempt(base: ActivityContext, ref: AttemptRef): Promise<void> {
  await runTry(await openAttempt(base, ref));
}

/** Opens the environment, lets the agent work, and journals the evidence that grading needs. */
export async function runTry({
  run,
  kind,
  testCase,
  redactor,
  context,
}: Opened<AttemptContext>): Promise<void> {
  const { journal, variant, signal, draining } = context;
  if (eventsOf(journal.events, 'finished').length > 0) return;
  draining.throwIfAborted();
  await context.checkDisk();

  await keepSteps(run, context, redactor);
  const agent = await agentFor(variant, kind);
  const resumes = kind.replayable(testCase) && agentOf(variant).resumes === true;
  const resumed = resumes && journal.events.some(({ type }) => type !== 'late_call');
  await journal.append({ type: 'try_started', worker: workerIdentity, resumed });
  let environment: Environment | undefined;
  try {
    environment = await kind.open(testCase, context);
    let ending: AgentEnding;
    do ending = await runAgent(agent, testCase, environment, context);
    while (await environment.nextStep?.());
    const evidence = await environment.collect(ending);
    // What an interruption cut short is not the agent's result.
    signal.throwIfAborted();
    await context.checkDisk();
    await journal.append({ type: 'finished', ...ending, evidence });
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    await noteFailure(context, cause);
    // A `handover` is retried without limit, which is safe only if the next try resumes from the journal. An
    // attempt that must start again is paid for again, so it gets the limited retries of `worker_lost`.
    if (!resumes && cause instanceof Fault && cause.kind === 'handover') {
      throw new Fault(
        'worker_lost',
        'Its worker had to go before it was done, and this attempt can only start again',
      );
    }
    throw error;
  } finally {
    journal.clock = undefined;
    await environment?.close();
  }
}

/** Begins a fork's journal with the steps that it keeps. From then on it is like an attempt that was resumed. */
async function keepSteps(
  { parent }: RunRecord,
  { start, journal, ref, services }: AttemptContext,
  redactor: Redactor,
): Promise<void> {
  if (!parent || !start?.at || journal.events.some(({ kept }) => !kept)) return;
  const trace = await services.runs.trace({ runId: parent.runId, case: ref.case, ...start.from });
  if (callsOf(trace).length < start.at)
    throw new Fault('permanent', `The run ${parent.runId} no longer holds the steps to go on from`);
  await journal.begin(
    keptEvents(trace, { ...start, toolResult: start.toolResult && redactor.text(start.toolResult) }),
  );
}

export async function runAgent(
  agent: Agent,
  testCase: Case,
  environment: Environment,
  context: AttemptContext,
): Promise<AgentEnding> {
  const { journal } = context;
  const prompt = await journalPrompt(environment, context);
  const meter = new Meter(budgetOf(environment.budget, context), totalsOf(journal.events).ms, context);
  journal.clock = meter.clock;
  meter.clock.start();
  try {
    return await agent.run({ ...context, testCase, environment, prompt, meter });
  } finally {
    meter.clock.stop();
  }
}

/** Records in the trace why the try ended. An error here is ignored, so that it cannot replace the real failure. */
async function noteFailure({ journal }: AttemptContext, error: unknown): Promise<void> {
  if (error instanceof Fault && error.kind === 'store') return;
  await journal
    .append({ type: 'note', text: `This try ended early: ${messageOf(error)}` })
    .catch(() => undefined);
}
