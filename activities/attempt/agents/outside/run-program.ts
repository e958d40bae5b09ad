import { listen } from '../../../../adapters/gateway/server.js';
import { type HostProxy, openHostProxy, type Visit } from '../../../../adapters/relay/host-proxy.js';
import type { Command, Exit } from '../../../../adapters/sandbox/sandbox.js';
import { hostsOf } from '../../../../domain/agents/outside.js';
import { type Endpoint, modelVariables, toolVariables } from '../../../../domain/gateway/variables.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import type { Stop } from '../../../../domain/trace/events.js';
import type { AgentEnding } from '../../../context.js';
import { journalOutput } from '../../../journal-output.js';
import type { Tool } from '../../tool.js';
import type { AgentContext } from '../agent.js';
import { withLastReply } from '../agent.js';
import { Gateway } from './gateway.js';
import type { ModelCalls } from './model-calls.js';
import { accessBreach } from './tool-offer.js';
import { Watch } from './watch.js';

export interface Program {
  /** Retrial's tools that it is offered over MCP. */
  tools: readonly Tool[];
  /** Which of its own tools reach files, where that is known. */
  fileTools?: readonly string[];
  prepare(endpoint: Endpoint): Promise<Pick<Command, 'argv' | 'env' | 'mounts'>>;
}

/** Runs somebody else's program on the environment, with the prompt on stdin and no way out but a gateway and its listed hosts. */
export async function runProgram(context: AgentContext, program: Program): Promise<AgentEnding> {
  const { prompt, meter } = context;
  const stdin = [prompt.system, prompt.task].filter(Boolean).join('\n\n');
  const watch = new Watch(context);
  const gateway = new Gateway(context, watch, program.tools, stdin);
  const listener = await meter.clock.off(() => listen((exchange) => gateway.serve(exchange)));
  let proxy: HostProxy | undefined;
  let exit: Exit;
  try {
    const { endpoint, forward } = listener;
    const command = await meter.clock.off(() => program.prepare(endpoint));
    proxy = await meter.clock.off(() => openProxy(context, watch));
    const variables = {
      ...modelVariables(endpoint, gateway.models),
      ...(program.tools.length > 0 && toolVariables(endpoint)),
    };
    exit = await context.environment.exec({
      ...command,
      stdin,
      env: { ...command.env, ...proxy?.variables, ...variables },
      forwards: [...(Object.keys(variables).length > 0 ? [forward] : []), ...(proxy?.forwards ?? [])],
      signal: watch.signal,
    });
  } finally {
    // The worker is about to delete the folders that it mounted, which is unsafe while a process can write to them.
    const { environment } = context;
    await watch.windDown(() =>
      Promise.all([listener.close(), proxy?.close(), gateway.landed(), environment.endProcesses?.()]),
    );
  }
  context.signal.throwIfAborted();
  await journalOutput(context.journal, 'agent', exit);
  watch.throwIfFailed();
  const stop = watch.stop ?? stopOf(context, exit, gateway.models);
  const breach = accessBreach(context, program.fileTools);
  if (breach) await watch.note(breach, true);
  return { answer: exit.stdout.trim(), stop: withLastReply(stop, context.journal.events) };
}

/** With no sandbox a program has the worker's own network, and needs no proxy. */
async function openProxy(
  { suite, variant, services }: AgentContext,
  watch: Watch,
): Promise<HostProxy | undefined> {
  const hosts = hostsOf(variant);
  if (hosts.length === 0 || suite.sandbox === 'none') return undefined;
  const onVisit = ({ address, outcome }: Visit) => {
    const text = {
      reached: `The agent reached ${address}.`,
      refused: `The agent was kept from ${address}, which is not among its hosts.`,
      unreachable: 'A host that the agent may reach did not answer.',
    }[outcome];
    if (watch.open) watch.note(text, outcome === 'unreachable').catch((error: unknown) => watch.fail(error));
  };
  return openHostProxy({ hosts, env: services.env, onVisit });
}

/** Why the program ended, when no budget stopped it. Throws a fault if the provider or the sandbox was the cause. */
function stopOf({ meter }: AgentContext, exit: Exit, models: readonly ModelCalls[]): Stop {
  const crashed = exit.code !== 0;
  const { wasAnswered } = meter;
  const timeUp = exit.killed ? meter.timeUp() : undefined;
  let fullContext: Stop | undefined;
  for (const { lastFailure, model, wasAnswered: hasWorked } of models) {
    if (!lastFailure) continue;
    const { meaning, message, status } = lastFailure;
    // A provider that refuses every request does not suit the agent, whatever its exit status: curl's is 0.
    const agentsOwn = meaning === 'bad_request' && hasWorked && !(crashed && status === 404);
    if (meaning === 'context_full' && wasAnswered) fullContext = { reason: 'context_full', detail: message };
    else if (!agentsOwn) throw lastFailure.toFault(model);
  }
  if (fullContext) return timeUp ?? fullContext;
  const asked = models.find(({ hasAsked }) => hasAsked);
  if (asked && !wasAnswered) throw meter.neverAnswered(asked.model);
  if (timeUp) return timeUp;
  if (!crashed) return { reason: 'answered' };
  const lastLine = exit.stderr.trim().split('\n').at(-1)?.slice(0, 300);
  if (!wasAnswered && neverStarted(exit)) {
    throw new Fault('permanent', `The agent could not start: ${lastLine}. Add what it needs to its mounts.`);
  }
  return { reason: 'crashed', detail: [`exited with ${exit.code}`, lastLine].filter(Boolean).join(': ') };
}

/** The program, or the interpreter that its first line names, is not in the sandbox. */
function neverStarted({ code, stdout, stderr }: Exit): boolean {
  return (code === 126 || code === 127) && !stdout && /^\S*(launcher\.sh|command\.sh|\/env): /.test(stderr);
}
