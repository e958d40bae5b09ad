import { loopAgent } from '../../../../activities/attempt/agents/loop/loop.js';
import { runAgent } from '../../../../activities/attempt/run-attempt.js';
import type { AgentEnding, AttemptContext } from '../../../../activities/context.js';
import { workerIdentity } from '../../../../adapters/temporal/identity.js';
import type { Variant } from '../../../../domain/suite/variant.js';
import { eventsOf, survivingEvents } from '../../../../domain/trace/events.js';
import { whyUnfinished } from '../../../../domain/trace/unfinished.js';
import { cardOf } from '../../schema/case.js';
import { declaredSources } from '../../schema/sources.js';
import { type Thread, threadText } from '../../schema/threads.js';
import { verdictsOf, verdictTerms } from '../../schema/verdict.js';
import { openEnvironment } from '../environment.js';
import { prompt } from '../prompt.js';
import { misfitOf } from './draft.js';

const mostCorrections = 2;

export function minerOf(model: string): Variant {
  return {
    id: 'miner',
    agent: 'loop',
    model,
    budget: { toolCalls: 40, modelCalls: 50, time: '10m' },
    files: {},
  };
}

/** The loop agent, with the tools and the view that a triage of the thread's report would have. */
export async function draftCard(thread: Thread, context: AttemptContext): Promise<AgentEnding> {
  const { suite, variant, journal } = context;
  const finished = eventsOf(journal.events, 'finished').at(-1);
  if (finished) return finished;
  await journal.append({ type: 'try_started', worker: workerIdentity, resumed: journal.events.length > 0 });
  const [{ text: report, at }] = thread.messages;
  const blank = cardOf({ id: thread.id, report, reported_at: at, expected_verdict: 'unknown' });
  const stage = {
    ...(await openEnvironment(blank, context)),
    system: prompt('mine-system'),
    task: prompt('mine-task', {
      ...verdictTerms(suite),
      thread: threadText(thread),
      sources: declaredSources(suite.sources).join(', '),
      hints: Object.entries(suite.sources?.database?.hints ?? {}).map(([table, hint]) => ({ table, hint })),
      budget: variant.budget,
    }),
    objection() {
      const replies = eventsOf(survivingEvents(journal.events), 'model_call').filter(
        (reply) => reply.toolCalls.length === 0 && !whyUnfinished(reply),
      );
      const misfit =
        replies.length <= mostCorrections && misfitOf(replies.at(-1)?.text ?? '', verdictsOf(suite));
      return misfit ? prompt('mine-correction', { misfit }) : undefined;
    },
  };
  const ending = await runAgent(loopAgent, blank, stage, context).finally(() => stage.close());
  return journal.append({ type: 'finished', ...ending, evidence: null });
}
