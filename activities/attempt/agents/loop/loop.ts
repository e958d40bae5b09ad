import { type Chat, type Message, openChat } from '../../../../adapters/models/chat.js';
import { unsaid } from '../../../../adapters/models/model-call.js';
import { ProviderError } from '../../../../adapters/models/provider-error.js';
import { modelNamed } from '../../../../domain/runs/lookup.js';
import { eventsOf, type Stop, stepEvents, type ToolCall } from '../../../../domain/trace/events.js';
import { whyUnfinished } from '../../../../domain/trace/unfinished.js';
import { callTool, describeTool } from '../../call-tool.js';
import type { Agent, AgentContext } from '../agent.js';
import { withLastReply } from '../agent.js';
import { conversationOf, nextMove } from './conversation.js';
import { protocolOf } from './protocol.js';
import { restoreEnvironment } from './restore-environment.js';

const maxUnfinishedInARow = 4;

/**
 * The built-in agent. It keeps no state of its own: each move follows from the journal, and ends by
 * adding to it. So going on after a crash is the same code as going on after a step.
 */
export const loopAgent: Agent = {
  async run(context) {
    const { suite, variant, services, environment, journal, meter, draining } = context;
    journal.verbatim = environment.tools.filter((tool) => tool.changesState).map(({ name }) => name);
    const chat = await meter.clock.off(async () => {
      await restoreEnvironment(context);
      return openChat(modelNamed(suite, variant.model), services.env);
    });
    const unredacted = new Map<number, Message>();
    let stop: Stop | undefined;
    while (!stop) {
      const move = nextMove(stepEvents(journal.events));
      if (move.type !== 'answer' && !meter.timeUp()) draining.throwIfAborted();
      const message = move.type === 'act' ? undefined : messageToSay(context);
      if (message) await journal.append({ type: 'prompt', role: 'user', text: message });
      else if (move.type === 'ask') stop = await ask(chat, unredacted, context);
      else if (move.type === 'act') stop = meter.forbids('tool') ?? (await act(move.call, context));
      else stop = await offerAnswer(context);
    }
    const last = eventsOf(stepEvents(journal.events), 'model_call').at(-1);
    const answer = whyUnfinished(last) ? '' : protocolOf(variant).answerIn(last?.text ?? '');
    return { answer, stop: withLastReply(stop, journal.events) };
  },
};

/** A fork's message, until it is in the journal. It waits for the last kept call to have all of its results. */
function messageToSay({ start, journal }: AgentContext): string | undefined {
  if (!start?.say) return undefined;
  return eventsOf(journal.events, 'prompt').some(({ kept, replaces }) => !kept && !replaces)
    ? undefined
    : start.say;
}

async function ask(
  chat: Chat,
  unredacted: Map<number, Message>,
  { suite, variant, environment, journal, meter }: AgentContext,
): Promise<Stop | undefined> {
  await meter.findLateCalls();
  const spent = meter.forbids('model');
  if (spent) return spent;
  const model = modelNamed(suite, variant.model);
  const protocol = protocolOf(variant);
  const request = {
    messages: conversationOf(stepEvents(journal.events), protocol, unredacted),
    tools: protocol.offersTools ? environment.tools.map(describeTool) : [],
    continues: true,
  };
  try {
    const { reply, notes } = await meter.withRetries(model, () =>
      chat(request, {
        signal: meter.signal,
        timeoutMs: meter.timeoutMs(model),
        onInterrupted: (call) => journal.append({ type: 'model_call', ...call }),
      }),
    );
    const { seq } = await journal.append({ type: 'model_call', ...protocol.read(reply) });
    unredacted.set(seq, reply.message as Message);
    for (const note of unsaid(notes, stepEvents(journal.events))) await journal.append(note);
    return undefined;
  } catch (error) {
    if (error instanceof ProviderError) {
      if (error.meaning !== 'context_full' || !meter.wasAnswered) throw error.toFault(model);
      return { reason: 'context_full', detail: error.message };
    }
    const timeUp = meter.timeUp();
    if (!timeUp) throw error;
    if (!meter.wasAnswered) throw meter.neverAnswered(model);
    return timeUp;
  }
}

async function act(call: ToolCall, context: AgentContext): Promise<undefined> {
  await callTool(context, call);
}

async function offerAnswer({ environment, journal }: AgentContext): Promise<Stop | undefined> {
  const replies = eventsOf(stepEvents(journal.events), 'model_call');
  const unfinished = whyUnfinished(replies.at(-1));
  if (replies.slice(-maxUnfinishedInARow).filter(whyUnfinished).length === maxUnfinishedInARow)
    return {
      reason: 'crashed',
      detail: `gave up after ${maxUnfinishedInARow} replies in a row that were no answer`,
    };
  const objection = unfinished
    ? `Your last reply ${unfinished.what}. ${unfinished.advice}`
    : environment.objection?.();
  if (objection === undefined) return { reason: 'answered' };
  await journal.append({ type: 'prompt', role: 'user', text: objection });
  return undefined;
}
