import { appendFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Agent } from '../../../activities/attempt/agents/agent.js';
import { findBin } from '../../../adapters/cluster/find-bin.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { binAgentOf, binArgs } from '../schema/bin-agent.js';
import type { OpsCase } from '../schema/case.js';
import type { CliCall } from '../schema/cli-audit.js';
import type { OpsEnvironment } from './environment.js';
import { journalOutput } from './scripts.js';

/** A program written for k8s-ai-bench. It is run once with the prompt on stdin or, as direct-cli, once a step. */
export const binAgent: Agent<OpsCase> = {
  async run(context) {
    const { testCase, variant, suite, services, prompt, meter, environment } = context;
    const { paths, variables } = (environment as OpsEnvironment).ops;
    const agent = binAgentOf(variant);
    if (!agent) throw new Fault('permanent', `The variant ${variant.id} has no bin`);
    const bin = await findBin(agent.bin, suite.folder, { ...services.env, ...variables });
    if (typeof bin !== 'string') throw new Fault('permanent', `On this worker, ${bin.message}`);

    const isDirect = agent.adapter === 'direct-cli';
    const own = binArgs(agent, { kubeconfig: paths.kubeconfig, trace: join(paths.output, 'trace.yaml') });
    const stdin = isDirect ? '' : `${[prompt.system, prompt.task].filter(Boolean).join('\n\n')}\n`;
    let answer = '';
    for (const args of isDirect ? testCase.steps.map((step) => [...own, ...step.args]) : [own]) {
      const exit = await environment.exec({ argv: [bin, ...args], stdin, signal: meter.signal });
      const timeUp = meter.timeUp();
      await journalOutput(context, 'agent', exit);
      answer += exit.stdout;
      const call: CliCall = { name: basename(bin), argv: args, exitCode: exit.code ?? -1 };
      if (isDirect) await appendFile(paths.audit, `${JSON.stringify(call)}\n`);
      if (exit.code === 0) continue;
      return { answer, stop: timeUp ?? { reason: 'crashed', detail: `exit status ${exit.code}` } };
    }
    return { answer, stop: { reason: 'answered' } };
  },
};
