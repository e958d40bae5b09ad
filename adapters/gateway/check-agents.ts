import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import which from 'which';
import { agentName } from '../../domain/agents/agents.js';
import {
  type CliName,
  type CommandAgent,
  cliName,
  cliOptions,
  commandAgent,
  optionsOf,
} from '../../domain/agents/outside.js';
import { presets } from '../../domain/agents/presets.js';
import { remoteOf } from '../../domain/agents/remote.js';
import type { Env } from '../../domain/env.js';
import { InputError, type Problem } from '../../domain/problems.js';
import type { FieldProblem } from '../../domain/suite/field-path.js';
import { apiOf } from '../../domain/suite/model.js';
import { podSetting, sandboxName } from '../../domain/suite/sandbox.js';
import type { Suite } from '../../domain/suite/suite.js';
import type { Variant } from '../../domain/suite/variant.js';
import { modelNamesOf } from '../../domain/suite/variant-models.js';
import { programPath } from '../sandbox/bubblewrap/file-system.js';
import { mountedPath } from '../sandbox/mounts.js';
import { findCli, missingCli } from './installation.js';

/** What would stop the suite's outside agents on this machine. */
export async function outsideAgentProblems(suite: Suite, env: Env): Promise<FieldProblem[]> {
  const found = await Promise.all(suite.variants.map((variant) => problemsOf(variant, suite, env)));
  return found.flatMap((problems, at) =>
    problems.map(({ field = 'agent', message, fix }) => ({ path: ['variants', at, field], message, fix })),
  );
}

async function problemsOf(variant: Variant, suite: Suite, env: Env): Promise<Problem[]> {
  const cli = cliName.safeParse(agentName(variant.agent)).data;
  if (cli) return cliProblems(cli, variant, suite, env);
  const command = commandAgent.safeParse(variant.agent).data;
  return command ? commandProblems(command, suite, env) : remoteProblems(variant, env);
}

async function cliProblems(name: CliName, variant: Variant, suite: Suite, env: Env): Promise<Problem[]> {
  const { bin, inImage, mounts } = cliOptions.parse(optionsOf(variant.agent) ?? {});
  const { title, providers } = presets[name];
  const problems = missingMounts(mounts, suite);
  if (!inImage && !podSetting(suite.sandbox) && !(await findCli(name, bin, suite.folder, env)))
    problems.push(missingCli(name, bin));
  for (const model of modelNamesOf(variant).flatMap((each) => suite.models[each] ?? [])) {
    if (providers.includes(apiOf(model))) continue;
    problems.push({
      field: variant.models ? 'models' : 'model',
      message: `${title} does not speak the API of the provider ${model.provider}`,
      fix: `Give it a model whose provider is ${providers.join(' or ')}.`,
    });
  }
  return problems;
}

async function commandProblems(
  { command, mounts }: CommandAgent,
  suite: Suite,
  env: Env,
): Promise<Problem[]> {
  const [program = ''] = command;
  const sandbox = sandboxName(suite.sandbox);
  const problems = missingMounts(mounts, suite);
  // A file of the suite's is checked as it is frozen, and what an image holds is known only once it runs.
  const isOwnFile = program.includes('/') || existsSync(resolve(suite.folder, program));
  if (isOwnFile || !['bubblewrap', 'none'].includes(sandbox)) return problems;
  const find = (folders: string[]) => which(program, { path: folders.join(':'), nothrow: true });
  const shown = [...mountedPath(mountsOf(mounts, suite)), ...programPath()];
  const outside = env.PATH && (await find([env.PATH]));
  if ((await find(shown)) || (outside && sandbox === 'none')) return problems;
  const missing = outside
    ? {
        message: `the sandbox does not show ${outside}`,
        fix: 'Add the folder that holds its bin folder to mounts.',
      }
    : {
        message: `there is no program "${program}"`,
        fix: /\s/.test(program) ? 'Give each word an item of its own.' : 'Install it, or give its path.',
      };
  return [...problems, missing];
}

function remoteProblems({ agent }: Variant, env: Env): Problem[] {
  try {
    const variable = remoteOf(agent, env)?.apiKeyEnv;
    if (!variable || env[variable]?.trim()) return [];
    return [{ message: `the variable ${variable} is not set`, fix: "Set it to the remote agent's token." }];
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}

function mountsOf(paths: string[], { folder }: Suite): { source: string }[] {
  return paths.map((path) => ({ source: resolve(folder, path) }));
}

function missingMounts(paths: string[], suite: Suite): Problem[] {
  return mountsOf(paths, suite)
    .filter(({ source }) => !existsSync(source))
    .map(({ source }) => ({ message: `the mount ${source} does not exist` }));
}
