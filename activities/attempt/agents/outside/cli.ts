import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { filesOf, findCli, missingCli } from '../../../../adapters/gateway/installation.js';
import { withTimeLimit } from '../../../../adapters/programs/time-limit.js';
import type { Mount } from '../../../../adapters/sandbox/sandbox.js';
import { scratchOf, withScratch } from '../../../../adapters/sandbox/scratch.js';
import { type CliName, type CliOptions, cliOptions, optionsOf } from '../../../../domain/agents/outside.js';
import { presets } from '../../../../domain/agents/presets.js';
import { modelAskedFor } from '../../../../domain/gateway/route.js';
import { mcpPath } from '../../../../domain/gateway/variables.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { describeProblem } from '../../../../domain/problems.js';
import type { StepContext } from '../../../context.js';
import type { Agent, AgentContext } from '../agent.js';
import { offersOf } from './model-offer.js';
import { runProgram } from './run-program.js';
import { guardOf, toolOfferOf } from './tool-offer.js';

interface Installed {
  program: string;
  mounts: Mount[];
}

const versionPatienceMs = 120_000;

/** A maker's CLI, set up afresh for each try so that nothing of the user's own settings or login applies. */
export function cliAgent(name: CliName): Agent {
  return {
    run: (context) => withScratch(scratchOf(context.services), (folder) => runCli(name, folder, context)),
  };
}

async function runCli(name: CliName, folder: string, context: AgentContext): ReturnType<Agent['run']> {
  const { suite, variant } = context;
  const options = cliOptions.parse(optionsOf(variant.agent) ?? {});
  const model = mainModel(context);
  const confined = suite.sandbox !== 'none';
  const home = confined ? '/run/retrial/agent' : folder;
  const offer = toolOfferOf(context);
  const { guard, tools } = guardOf(offer, { written: folder, seen: home });
  return runProgram(context, {
    tools,
    fileTools: presets[name].fileTools,
    async prepare(endpoint) {
      const { program, mounts } = await installed(name, options, context);
      const mcpUrl = tools.length > 0 ? endpoint.origin + mcpPath : undefined;
      const setup = { endpoint, home, mcpUrl, ownTools: offer.ownTools, guard, confined };
      const { args, env, files } = presets[name].launch(setup);
      for (const [path, text] of Object.entries(files)) {
        await mkdir(dirname(join(folder, path)), { recursive: true });
        await writeFile(join(folder, path), text);
      }
      const command = {
        env: { ...env, ...options.env },
        mounts: [...mounts, { source: folder, target: home, writable: true }],
      };
      await recordVersion(name, program, command, context);
      return { ...command, argv: [program, ...presets[name].headless(model), ...args, ...options.args] };
    },
  });
}

/** The first of the variant's models. A CLI adapts to the provider's name for it, so it is told that, if that is enough. */
function mainModel(context: AgentContext): string {
  const offers = offersOf(context);
  const [first] = offers;
  if (!first) throw new Fault('permanent', `The variant ${context.variant.id} names no model`);
  const { model } = first.model;
  return modelAskedFor(model, offers) === first ? model : (first.askedAs ?? model);
}

export async function installed(
  name: CliName,
  options: CliOptions,
  context: StepContext,
): Promise<Installed> {
  const { suite, services } = context;
  const mounts = options.mounts.map((mount) => ({ source: resolve(suite.folder, mount) }));
  if (options.inImage) return { program: options.bin ?? presets[name].bin, mounts };
  const program = await findCli(name, options.bin, suite.folder, services.env);
  if (!program) throw new Fault('permanent', describeProblem(missingCli(name, options.bin)));
  return { program, mounts: [...(await filesOf(program)).map((source) => ({ source })), ...mounts] };
}

/** Asking also shows that the program runs in this sandbox, so that a broken install is not scored. */
async function recordVersion(
  name: CliName,
  program: string,
  command: { env: Record<string, string>; mounts: Mount[] },
  { environment, journal, signal }: AgentContext,
): Promise<void> {
  const { title, npmPackage } = presets[name];
  const { code, stdout, stderr } = await withTimeLimit(versionPatienceMs, signal, (limited) =>
    environment.exec({ ...command, argv: [program, '--version'], signal: limited }),
  );
  signal.throwIfAborted();
  const version = code === 0 && /\d+\.\d+\S*/.exec(stdout)?.[0];
  if (!version) {
    const fix = `Install it again with npm install -g ${npmPackage}, or give it what it needs in its mounts or the image.`;
    throw new Fault(
      'permanent',
      `${title} does not run in the sandbox: ${(stderr || stdout).trim()}\n${fix}`,
    );
  }
  await journal.append({ type: 'output', source: 'agent version', text: version });
  await journal.append({ type: 'note', text: `The agent was ${title} ${version}.`, caveat: true });
}
