import { z } from 'zod';
import { runTool } from '../../../activities/attempt/call-tool.js';
import type { Environment } from '../../../activities/attempt/environment.js';
import type { AttemptContext } from '../../../activities/context.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import type { Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { agentOf } from '../../../domain/agents/agents.js';
import { budgetOf } from '../../../domain/suite/budget.js';
import type { Variant } from '../../../domain/suite/variant.js';
import type { TriageCase } from '../schema/case.js';
import { promptOptionsOf } from '../schema/settings.js';
import { declaredSources } from '../schema/sources.js';
import { type Thread, threadText } from '../schema/threads.js';
import { verdictsOf, verdictTerms } from '../schema/verdict.js';
import { type Citation, readAnswer, writeAnswer } from './answer.js';
import { callFor, quoteFor } from './look-up.js';
import { checkCitations, isFrom, observationsOf, origin } from './observations.js';
import { shownThreads } from './precedents.js';
import { prompt } from './prompt.js';
import { pingSources, type Reached, reachSources } from './reach-sources.js';
import { findQuote } from './sources/find-quote.js';

export const triageEvidence = z.object({
  /** Citations, by position, that were found in the source that they name. */
  confirmed: z.array(origin.extend({ citation: z.int() })),
  /** The past threads that the agent was shown, if its variant shows any. */
  precedents: z.array(z.string()).optional(),
});

export type TriageEvidence = z.infer<typeof triageEvidence>;

const budget = { toolCalls: 20, time: '5m' };

/** Somebody else's program, which may look things up where the trace does not see. */
export function isOutside({ agent }: Variant): boolean {
  return !['worker', 'nowhere'].includes(agentOf({ agent }).runs);
}

export async function openEnvironment(
  card: TriageCase,
  context: AttemptContext,
): Promise<Environment<TriageEvidence>> {
  const { suite, services, variant, signal } = context;
  const reached = await reachSources(card.reportedAt, context);
  const precedents = await shownThreads(card, context);
  let sandbox: Promise<Sandbox> | undefined;
  const forwards = agentOf(variant).runs === 'sandbox';
  const open = (): Promise<Sandbox> =>
    (sandbox ??= openSandboxProvider(suite.sandbox, services, { trusted: false }).then((provider) =>
      provider.start({ hide: [suite.folder, services.home], forwards, signal }),
    ));
  // Images are pulled before the agent's clock starts.
  if (forwards) await open();
  return {
    system: prompt('system'),
    task: taskOf(card, precedents ?? [], context),
    tools: reached.tools,
    budget,
    exec: async (command) => (await open()).exec(command),
    endProcesses: async () => (await sandbox?.catch(() => undefined))?.endProcesses(),
    applyReference: () => referenceAnswer(card, reached, context),
    collect: async ({ answer }) => ({
      confirmed: isOutside(variant)
        ? await confirm(card, readAnswer(answer, verdictsOf(suite)).citations, reached, context)
        : [],
      precedents: precedents?.map(({ id }) => id),
    }),
    close: async () => (await sandbox?.catch(() => undefined))?.stop(),
  };
}

function taskOf(card: TriageCase, precedents: Thread[], context: AttemptContext): string {
  const { suite, variant } = context;
  const { giveUp, citations, tableHints } = promptOptionsOf(variant);
  const hints = Object.entries((tableHints && suite.sources?.database?.hints) || {});
  return prompt('task', {
    ...verdictTerms(suite),
    report: card.report,
    reportedAt: card.reportedAt,
    sources: declaredSources(suite.sources).join(', '),
    hints: hints.map(([table, hint]) => ({ table, hint })),
    precedents: precedents.map((past) => ({ id: past.id, text: threadText(past) })),
    budget: budgetOf(budget, context),
    giveUp,
    citations,
  });
}

/** Makes the card's own look-ups on the record, so that the answer is graded like any other. */
async function referenceAnswer(
  card: TriageCase,
  { tools }: Reached,
  { journal, signal }: AttemptContext,
): Promise<string> {
  const citations: Citation[] = [];
  for (const [index, item] of card.evidence.entries()) {
    const call = callFor(item);
    if (!call) continue;
    const callId = `reference-${index + 1}`;
    const result = await runTool(tools, { id: callId, ...call }, signal);
    const recorded = await journal.append({
      type: 'tool_result',
      callId,
      ...call,
      isError: false,
      ms: 0,
      ...result,
    });
    const quote = quoteFor(item, recorded);
    if (quote) citations.push({ source: item.source ?? '', quote });
  }
  return writeAnswer(card.verdict, card.evidence.map(({ text }) => text).join('; '), citations);
}

async function confirm(
  card: TriageCase,
  citations: Citation[],
  { sources, asking }: Reached,
  { journal, suite }: AttemptContext,
): Promise<TriageEvidence['confirmed']> {
  // An agent that met an outage on its own connection would otherwise be blamed for finding nothing.
  await pingSources(sources, asking);
  const confirmed: TriageEvidence['confirmed'] = [];
  const checked = checkCitations(citations, observationsOf(journal.events), declaredSources(suite.sources));
  const isExpected = (name: string) => {
    const tables = [name, `public.${name}`].map((table) => table.replaceAll('"', ''));
    return card.evidence.some((item) => item.table && isFrom(item, { source: 'database', tables }));
  };
  for (const [index, citation] of checked.entries()) {
    if (citation.found.length > 0) continue;
    const found = await findQuote(sources, citation, asking, isExpected);
    if (found) confirmed.push({ ...found, citation: index });
  }
  return confirmed;
}
