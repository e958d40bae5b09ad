import { askRemote } from '../../../../adapters/gateway/remote.js';
import { Connection } from '../../../../adapters/models/connection.js';
import { ProviderError } from '../../../../adapters/models/provider-error.js';
import type { RemoteOptions } from '../../../../domain/agents/outside.js';
import { completionsUrl, remoteOf } from '../../../../domain/agents/remote.js';
import type { Json } from '../../../../domain/gateway/dialect.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import type { Model } from '../../../../domain/suite/model.js';
import { eventsOf, type Stop, stepEvents, type TraceEvent } from '../../../../domain/trace/events.js';
import { callTool, describeTool } from '../../call-tool.js';
import type { Tool } from '../../tool.js';
import type { Agent, AgentContext } from '../agent.js';
import { withLastReply } from '../agent.js';

const unobserved =
  "A remote agent ran outside the sandbox. Not observed or limited: its model and that model's calls, its " +
  'own tools, its cost, and what it could reach. Its tokens are those that it reported.';
const noToolUsed = "A remote agent used none of Retrial's tools, so its trace shows nothing of its work.";

/** An agent on somebody's server, behind an OpenAI-compatible endpoint. Retrial's tools are its way to the environment. */
export const remoteAgent: Agent = {
  async run(context) {
    const { variant, services, journal } = context;
    const remote = remoteOf(variant.agent, services.env);
    if (!remote) throw new Fault('permanent', `The variant ${variant.id} names no remote agent`);
    await journal.append({ type: 'note', text: unobserved, caveat: true });
    let stop: Stop | undefined;
    while (!stop) stop = context.meter.forbids('model') ?? (await takeTurn(remote, context));
    const events = stepEvents(journal.events);
    if (toolsFor(remote, context).length > 0 && eventsOf(events, 'tool_result').length === 0) {
      await journal.append({ type: 'note', text: noToolUsed, caveat: true });
    }
    return {
      answer: eventsOf(events, 'model_call').at(-1)?.text.trim() ?? '',
      stop: withLastReply(stop, events),
    };
  },
};

function toolsFor({ tools }: RemoteOptions, { environment }: AgentContext): readonly Tool[] {
  return tools === false ? [] : environment.tools;
}

async function takeTurn(remote: RemoteOptions, context: AgentContext): Promise<Stop | undefined> {
  const { meter, journal } = context;
  const stop = await ask(remote, context);
  if (stop) return stop;
  const toolCalls = eventsOf(journal.events, 'model_call').at(-1)?.toolCalls ?? [];
  for (const call of toolCalls) {
    const spent = meter.forbids('tool');
    if (spent) return spent;
    await callTool(
      { ...context, environment: { ...context.environment, tools: toolsFor(remote, context) } },
      call,
    );
  }
  return toolCalls.length > 0 ? undefined : { reason: 'answered' };
}

async function ask(remote: RemoteOptions, context: AgentContext): Promise<Stop | undefined> {
  const { services, prompt, meter, journal } = context;
  const { url, target, apiKeyEnv, insecureTls } = remote;
  const { origin, pathname, search } = new URL(completionsUrl(url));
  const baseUrl = origin + pathname.replace(/\/chat\/completions$/, '');
  const endpoint: Model = { provider: 'openai-compatible', model: target, baseUrl, apiKeyEnv };
  const connection = new Connection(endpoint, services.env, insecureTls);
  const since = stepEvents(journal.events).flatMap(messagesOf);
  const request = { ...prompt, search, since, tools: toolsFor(remote, context).map(describeTool) };
  try {
    await meter.withRetries(endpoint, async () => {
      const reply = await askRemote(connection, request, meter.signal).catch((error: unknown) => {
        // It may have acted already, so only a fresh environment can be given the task again.
        const midWork = error instanceof ProviderError && error.meaning === 'outage';
        throw midWork ? new Fault('infrastructure', error.describe(endpoint)) : error;
      });
      await journal.append({ type: 'model_call', ...reply });
    });
    return undefined;
  } catch (error) {
    const timeUp = meter.timeUp();
    if (timeUp) return timeUp;
    if (!(error instanceof ProviderError)) throw error;
    if (error.meaning !== 'context_full') throw error.toFault(endpoint);
    return { reason: 'context_full', detail: error.message };
  }
}

function messagesOf(event: TraceEvent): Json[] {
  if (event.type === 'tool_result')
    return [{ role: 'tool', tool_call_id: event.callId, content: event.output }];
  if (event.type !== 'model_call') return [];
  const calls = event.toolCalls.map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  return [{ role: 'assistant', content: event.text, tool_calls: calls }];
}
