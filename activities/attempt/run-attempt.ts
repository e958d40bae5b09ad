import { workerIdentity } from '../../adapters/temporal/identity.js';
import { agentOf } from '../../domain/agents/agents.js';
import type { Case } from '../../domain/kinds.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import { defaultBudget } from '../../domain/suite/budget.js';
import { eventsOf } from '../../domain/trace/events.js';
import { totalsOf } from '../../domain/trace/totals.js';
import type { ActivityContext, AgentEnding, AttemptContext } from '../context.js';
import { openAttempt } from '../open-context.js';
import type { Agent } from './agents/agent.js';
import { agentFor } from './agents/registry.js';
import type { Stage } from './environment.js';
import { Meter } from './meter.js';
import { journalPrompt } from './prompt.js';

/** One try: opens the stage, lets the agent work, and journals the evidence that grading needs. */
export async function runAttempt(base: ActivityContext, ref: AttemptRef): Promise<void> {
  const { kind, task, context } = await openAttempt(base, ref);
  const { journal, variant, signal, draining } = context;
  if (eventsOf(journal.events, 'finished').length > 0) return;
  draining.throwIfAborted();
  await context.checkDisk();

  const agent = await agentFor(variant, kind);
  const resumes = kind.replayable && agentOf(variant).resumes === true;
  const resumed = resumes && journal.events.length > 0;
  await journal.append({ type: 'try_started', worker: workerIdentity, resumed });
  let stage: Stage | undefined;
  try {
    stage = await kind.open(task, context);
    const ending = await letWork(agent, task, stage, context);
    const evidence = await stage.collect(ending);
    // What an interruption cut short is not the agent's result.
    signal.throwIfAborted();
    await context.checkDisk();
    await journal.append({ type: 'finished', ...ending, evidence });
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    await noteFailure(context, cause);
    // A handover is free, and so unlimited, only where the next try goes on from this one.
    if (!resumes && cause instanceof Fault && cause.kind === 'handover') {
      throw new Fault(
        'worker_lost',
        'Its worker had to go before it was done, and this attempt can only start again',
      );
    }
    throw error;
  } finally {
    await stage?.close();
  }
}

export async function letWork(
  agent: Agent,
  task: Case,
  stage: Stage,
  context: AttemptContext,
): Promise<AgentEnding> {
  const { journal, suite, variant } = context;
  const prompt = await journalPrompt(stage, context);
  const budget = { ...defaultBudget, ...stage.budget, ...suite.budget, ...variant.budget };
  const meter = new Meter(budget, totalsOf(journal.events).ms, context);
  journal.clock = meter.clock;
  meter.clock.start();
  try {
    return await agent.run({ ...context, task, stage, prompt, meter });
  } finally {
    meter.clock.stop();
  }
}

/** For the reader of the trace. It must never hide the failure itself. */
async function noteFailure({ journal }: AttemptContext, error: unknown): Promise<void> {
  if (error instanceof Fault && error.kind === 'store') return;
  await journal
    .append({ type: 'note', text: `This try ended early: ${messageOf(error)}` })
    .catch(() => undefined);
}
