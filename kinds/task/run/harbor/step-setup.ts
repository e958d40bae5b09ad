import { Unhealthy } from '../../../../adapters/sandbox/health-check.js';
import { hostsOf } from '../../../../domain/agents/outside.js';
import { oneLine } from '../../../../domain/report/text.js';
import type { HarborStep } from '../../schema/harbor.js';
import type { Terminal } from './terminal.js';

/** Readies the container for a step's agent. Returns why it could not, where the task's own scripts failed. */
export async function setUpStep(terminal: Terminal, step: HarborStep): Promise<string | undefined> {
  const { name, upload, hasSetup, health, agent } = step;
  const { user } = agent;
  await terminal.allow(terminal.task.containers.hosts);
  if (upload) await terminal.upload(upload, terminal.workdir);
  if (hasSetup) {
    const line = 'command -v bash >/dev/null && exec bash "$PWD/setup.sh"; exec sh "$PWD/setup.sh"';
    const { stdout, stderr, code } = await terminal.run(line, terminal.task.containers.buildMs, {
      user,
      maxOutputBytes: 32_000,
    });
    await terminal.context.journal.append({
      type: 'output',
      source: 'setup',
      text: stdout + stderr,
      exitCode: code,
    });
    if (code !== 0)
      return `the setup.sh of the step ${name} failed: ${oneLine(stderr, 200) || `exit status ${code}`}`;
  }
  try {
    if (health) await terminal.awaitHealth(`the step ${name}`, health, user);
  } catch (error) {
    if (error instanceof Unhealthy) return error.message;
    throw error;
  }
  // The task's proxy takes the place of the one that a command's own `hosts` would get, so it allows those too.
  await terminal.allow(agent.hosts.length > 0 ? [...agent.hosts, ...hostsOf(terminal.context.variant)] : []);
  return undefined;
}
