import { readFile } from 'node:fs/promises';
import { mountsOfAgent } from '../../../../activities/attempt/agents/outside/mounts.js';
import type { Environment } from '../../../../activities/attempt/environment.js';
import { shellTool } from '../../../../activities/attempt/shell-tool.js';
import type { Tool } from '../../../../activities/attempt/tool.js';
import type { AttemptContext } from '../../../../activities/context.js';
import type { Command, Exit } from '../../../../adapters/sandbox/sandbox.js';
import { agentOf } from '../../../../domain/agents/agents.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { type Budget, budgetOf } from '../../../../domain/suite/budget.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { commandTimeoutOf } from '../../../../domain/suite/variant.js';
import { totalsOf } from '../../../../domain/trace/totals.js';
import type { TaskEvidence } from '../../schema/case.js';
import { type HarborStep, type HarborTask, passes, type StepResult } from '../../schema/harbor.js';
import { filled } from './images.js';
import type { McpConnection } from './mcp-tools.js';
import { setUpStep } from './step-setup.js';
import { BrokenContainer, Terminal } from './terminal.js';
import { type Untouched, untouchedState, verify } from './verifier.js';

export async function openHarbor(
  task: HarborTask,
  context: AttemptContext,
): Promise<Environment<TaskEvidence>> {
  const agent = agentOf(context.variant);
  const servers = agent.runs === 'nowhere' ? [] : task.mcpServers;
  // A missing variable is found before the agent is paid.
  for (const { verifier } of task.steps) filled(verifier.env, context);
  const forAgent = { mounts: await mountsOfAgent(context), forwards: agent.runs === 'sandbox' };
  const terminal = await Terminal.open(task, task.containers, context, forAgent);
  const connections: McpConnection[] = [];
  const close = async () => {
    await Promise.allSettled(connections.map((connection) => connection.close()));
    await terminal.close();
  };
  try {
    await announce(terminal, 0);
    const problem = await setUpStep(terminal, task.steps[0]);
    if (problem) throw new Fault('infrastructure', `The task cannot start: ${problem}`);
    for (const server of servers)
      connections.push(await (await import('./mcp-tools.js')).connectMcp(server, terminal));
    const tools = connections.flatMap((connection) => connection.tools);
    return new HarborEnvironment(
      terminal,
      await systemPrompt(terminal),
      tools,
      await untouchedState(terminal),
      close,
    );
  } catch (error) {
    await close();
    throw error;
  }
}

class HarborEnvironment implements Environment<TaskEvidence> {
  readonly tools: Tool[];
  readonly #results: StepResult[] = [];
  #step: HarborStep;
  /** The agent's time in the earlier steps. */
  #spentMs = 0;

  constructor(
    private readonly terminal: Terminal,
    readonly system: string,
    mcpTools: Tool[],
    private readonly untouched: Untouched,
    readonly close: () => Promise<void>,
  ) {
    this.#step = terminal.task.steps[0];
    const limit = commandTimeoutOf(terminal.context.variant);
    this.tools = [shellTool('Runs a command in the container.', this, limit), ...mcpTools];
  }

  get task(): string {
    return this.#step.instruction;
  }

  get budget(): Budget {
    const { timeoutMs } = this.#step.agent;
    return timeoutMs ? { time: `${Math.round(this.#spentMs + timeoutMs) / 1000}s` } : {};
  }

  readonly exec = (command: Command): Promise<Exit> =>
    this.terminal.exec({ ...command, user: this.#step.agent.user, cwd: this.terminal.workdir });

  /** The agent's processes last until the verifier has run. They can write to no folder of the worker's, since none is mounted. */
  readonly endProcesses = async (): Promise<void> => undefined;

  async applyReference(): Promise<string> {
    const { terminal } = this;
    const { context } = terminal;
    const { solution, agent } = this.#step;
    if (!solution) return '';
    await terminal.upload(solution.folder, '/solution');
    const env = { DEBIAN_FRONTEND: 'noninteractive', ...filled(solution.env, context) };
    const leftMs = toMs(budgetOf(this.budget, context).time) - this.#spentMs;
    const exit = await terminal.run('/solution/solve.sh 2>&1', leftMs, {
      user: agent.user,
      env,
      maxOutputBytes: 256_000,
    });
    await context.journal.append({
      type: 'output',
      source: 'solution',
      text: exit.stdout + exit.stderr,
      exitCode: exit.code,
    });
    return '';
  }

  async nextStep(): Promise<boolean> {
    const { terminal } = this;
    const result = await verify(terminal, this.#step, this.untouched);
    const next = terminal.task.steps[this.#results.push(result)];
    if (!next || result.remark) return false;
    const [missed] =
      Object.entries(this.#step.minReward).find(
        ([name, least]) => !((result.rewards[name] ?? Number.NaN) >= least),
      ) ?? [];
    result.remark = missed
      ? `${missed} is below the min_reward of the step ${result.name}`
      : await this.#begin(next);
    return result.remark === undefined;
  }

  /** Returns why the step cannot begin, where the agent's earlier work may be the cause. */
  async #begin(step: HarborStep): Promise<string | undefined> {
    const { terminal } = this;
    this.#step = step;
    this.#spentMs = totalsOf(terminal.context.journal.events).ms;
    const problem = await terminal
      .asRoot('rm -rf /tests /logs/verifier; mkdir -p /logs/verifier; chmod 777 /logs/verifier')
      .then(() => setUpStep(terminal, step))
      .catch((error: unknown) => {
        if (!(error instanceof BrokenContainer)) throw error;
        return error.message;
      });
    if (!problem) await announce(terminal, this.#results.length);
    // The mean of the steps so far would pass an attempt that never met the rest.
    else if (this.#results.every(({ rewards }) => passes(rewards)) || terminal.task.strategy === 'final')
      throw new Fault('permanent', `The task cannot go on: ${problem}`);
    return problem;
  }

  async collect(): Promise<TaskEvidence> {
    return { steps: this.#results };
  }
}

async function announce({ task: { steps }, context }: Terminal, at: number): Promise<void> {
  const name = steps[at]?.name;
  if (name)
    await context.journal.append({
      type: 'note',
      text: `Step ${at + 1} of ${steps.length}: ${name}`,
      beginsStep: true,
    });
}

async function systemPrompt(terminal: Terminal): Promise<string> {
  const { skillsDir } = terminal.task;
  const skills = skillsDir && (await terminal.script('skills', [skillsDir], { maxOutputBytes: 32_000 }));
  const own = await readFile(new URL('../prompts/terminal.txt', import.meta.url), 'utf8');
  return skills ? `${own}\nYou have these skills. Read a skill's file before you use it.\n${skills}` : own;
}
