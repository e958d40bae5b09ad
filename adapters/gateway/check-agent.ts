import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  type CliName,
  cliName,
  cliOptions,
  optionsOf,
  type RemoteOptions,
  remoteName,
  remoteOptions,
} from '../../domain/agents/outside.js';
import { presets } from '../../domain/agents/presets.js';
import { remoteFromEnv } from '../../domain/agents/remote.js';
import { InputError, type Problem } from '../../domain/problems.js';
import type { Suite } from '../../domain/suite/suite.js';
import { type AgentSpec, agentName, type Variant } from '../../domain/suite/variant.js';
import type { Env } from '../services.js';
import { findCli, missingCli } from './installation.js';

type Checked = Pick<Variant, 'agent' | 'model'>;
type Setting = Pick<Suite, 'models' | 'folder' | 'sandbox'>;

/** Why an outside agent could not run, if it could not, and the agent as a run should record it. */
export async function checkAgent(
  variant: Checked,
  suite: Setting,
  env: Env,
): Promise<{ agent: AgentSpec; problems: Problem[] }> {
  const cli = cliName.safeParse(agentName(variant.agent)).data;
  if (cli) return { agent: variant.agent, problems: await cliProblems(cli, variant, suite, env) };
  try {
    const agent = spelledOut(variant.agent, env);
    const remote = remoteOptions.safeParse(optionsOf(agent)).data;
    return { agent, problems: remote ? keyProblems(remote, env) : [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return {
      agent: variant.agent,
      problems: error.problems.map((problem) => ({ field: 'agent', ...problem })),
    };
  }
}

function spelledOut(agent: AgentSpec, env: Env): AgentSpec {
  const name = remoteName.safeParse(agent).data;
  if (!name) return agent;
  const options = remoteFromEnv(name, env);
  return name === 'hermes' ? { hermes: options } : { openclaw: options };
}

function keyProblems({ apiKeyEnv }: RemoteOptions, env: Env): Problem[] {
  if (!apiKeyEnv || env[apiKeyEnv]?.trim()) return [];
  return [{ field: 'agent', message: `${apiKeyEnv} is not set`, fix: "Set it to the remote agent's token." }];
}

async function cliProblems(name: CliName, variant: Checked, suite: Setting, env: Env): Promise<Problem[]> {
  const { bin, inImage, mounts } = cliOptions.parse(optionsOf(variant.agent) ?? {});
  const { title, providers } = presets[name];
  const problems: Problem[] = mounts
    .filter((mount) => !existsSync(resolve(suite.folder, mount)))
    .map((mount) => ({ field: 'agent', message: `the mount ${mount} does not exist` }));
  if (!inImage && !(await findCli(name, bin, suite.folder, env))) {
    problems.push({ field: 'agent', ...missingCli(name, bin) });
  }
  const provider = suite.models[variant.model ?? '']?.provider;
  if (provider && !providers.includes(provider)) {
    problems.push({
      field: 'model',
      message: `${title} does not speak the API of the provider ${provider}`,
      fix: `Give it a model whose provider is ${providers.join(' or ')}.`,
    });
  }
  return problems;
}
