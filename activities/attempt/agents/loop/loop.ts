import { type Chat, openChat } from '../../../../adapters/models/chat.js';
import { ProviderError } from '../../../../adapters/models/provider-error.js';
import { modelNamed } from '../../../../domain/runs/lookup.js';
import { eventsOf, type Stop, survivingEvents, type ToolCall } from '../../../../domain/trace/events.js';
import { callTool, describeTool } from '../../call-tool.js';
import type { Agent, AgentContext } from '../agent.js';
import { conversationOf, nextMove } from './conversation.js';
import { protocolOf } from './protocol.js';
import { restoreStage } from './restore-stage.js';

/**
 * The built-in agent. It keeps no state of its own: each move follows from the journal, and ends by
 * adding to it. So going on after a crash is the same code as going on after a step.
 */
export const loopAgent: Agent = {
  resumes: true,

  async run(context) {
    const { suite, variant, services, stage, journal, meter, draining } = context;
    journal.verbatim = stage.tools.filter((tool) => tool.changesState).map(({ name }) => name);
    const chat = await meter.clock.off(async () => {
      await restoreStage(context);
      return openChat(modelNamed(suite, variant.model), services.env);
    });
    let stop: Stop | undefined;
    while (!stop) {
      const move = nextMove(survivingEvents(journal.events));
      if (move.type !== 'answer' && !meter.timeUp()) draining.throwIfAborted();
      if (move.type === 'ask') stop = meter.forbids('model') ?? (await ask(chat, context));
      else if (move.type === 'act') stop = meter.forbids('tool') ?? (await act(move.call, context));
      else stop = await offerAnswer(context);
    }
    const last = eventsOf(survivingEvents(journal.events), 'model_call').at(-1);
    return { answer: protocolOf(variant).answerIn(last?.text ?? ''), stop };
  },
};

async function ask(
  chat: Chat,
  { suite, variant, stage, journal, meter }: AgentContext,
): Promise<Stop | undefined> {
  const model = modelNamed(suite, variant.model);
  const protocol = protocolOf(variant);
  const request = {
    messages: conversationOf(survivingEvents(journal.events), protocol),
    tools: protocol.offersTools ? stage.tools.map(describeTool) : [],
    continues: true,
  };
  try {
    const reply = await meter.patiently(model, () => chat(request, meter.signal));
    await journal.append({ type: 'model_call', ...protocol.read(reply) });
    return undefined;
  } catch (error) {
    if (error instanceof ProviderError) {
      if (error.meaning === 'context_full') return { reason: 'context_full', detail: error.message };
      throw error.toFault(model);
    }
    const timeUp = meter.timeUp();
    if (!timeUp) throw error;
    await journal.append({
      type: 'note',
      text: 'Time ran out during a model call, whose tokens are unknown.',
    });
    return timeUp;
  }
}

async function act(call: ToolCall, context: AgentContext): Promise<undefined> {
  await callTool(context, call);
}

async function offerAnswer({ stage, journal }: AgentContext): Promise<Stop | undefined> {
  const objection = stage.objection?.();
  if (objection === undefined) return { reason: 'answered' };
  await journal.append({ type: 'prompt', role: 'user', text: objection });
  return undefined;
}
