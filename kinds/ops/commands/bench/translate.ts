/** From an agent and a model of k8s-ai-bench to a variant. Its own Go agents become ours. */

import { presets } from '../../../../domain/agents/presets.js';
import { remoteFromEnv } from '../../../../domain/agents/remote.js';
import type { Env } from '../../../../domain/env.js';
import { InputError } from '../../../../domain/problems.js';
import type { Model } from '../../../../domain/suite/model.js';
import type { SuiteInput } from '../../../../domain/suite/suite.js';
import { expandAll, variablesIn } from '../../schema/variables.js';
import type { MatrixAgent, MatrixModel } from './matrix.js';

const spellings = {
  codex: ['codex', 'codex-cli'],
  'claude-code': ['claude', 'claude-code', 'claude-cli'],
  openclaw: ['openclaw', 'openclaw-gateway'],
  hermes: ['hermes', 'hermes-gateway'],
};

type Connector = keyof typeof spellings;

type WrittenVariant = SuiteInput['variants'][number];

export interface Translation {
  variant: WrittenVariant;
  /** For the variant, where it is our loop that calls the model. */
  model?: Model;
  /** Secrets that the variant names, to be put in the environment: a suite is stored, and must hold none. */
  secrets: Record<string, string>;
}

interface Pairing {
  agent: MatrixAgent;
  llm: MatrixModel;
  /** What the agent would find in its environment. */
  env: Env;
  /** The name of our own variable that holds a secret which the agent expects under `name`. */
  holder(name: string): string;
}

const secretName = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;

/** `tag` tells this pair's secrets from another's. */
export function translate(agent: MatrixAgent, llm: MatrixModel, user: Env, tag: string): Translation {
  const written = { ...agent.env, ...llm.env };
  const values = expandAll(written, user);
  const secrets: Record<string, string> = {};
  const holder = (name: string): string => {
    const text = written[name];
    if (text === undefined) return name;
    const [only] = /^\$(\w+|\{\w+\})$/.test(text) ? variablesIn(text) : [];
    if (only) return only;
    secrets[`${name}_${tag}_SECRET`] = values[name] ?? '';
    return `${name}_${tag}_SECRET`;
  };
  const variables = Object.fromEntries(
    Object.entries(written).map(([name, text]) => [name, secretName.test(name) ? `$${holder(name)}` : text]),
  );
  const { model, ...own } = agentFor({ agent, llm, env: { ...user, ...values }, holder });
  return { variant: { id: llm.id, variables, ...own, model: model && llm.id }, model, secrets };
}

type Own = Omit<WrittenVariant, 'id' | 'model'> & { model?: Model };

function agentFor(pairing: Pairing): Own {
  const { bin, adapter, args } = pairing.agent;
  const program = /([^/\\]*?)(\.exe)?$/.exec(bin)?.[1];
  if (program === 'generic-llm-agent') return genericAgent(pairing);
  if (program === 'k8s-ai-agent-bridge') return bridge(option(args, 'agent') ?? '', pairing);
  if (program === 'k8s-ai-hermes-bridge') return bridge('hermes', pairing);
  const { id: _, env: __, ...llm } = pairing.llm;
  return { agent: { bin, adapter, args, llm: adapter === 'direct-cli' ? undefined : llm } };
}

function genericAgent(pairing: Pairing): Own {
  const { args } = pairing.agent;
  return {
    ...{ agent: 'loop', protocol: 'text', asUser: true, model: modelOf(pairing) },
    budget: { modelCalls: Number(option(args, 'max-iterations') ?? 8) },
    commandTimeout: option(args, 'command-timeout'),
  };
}

function modelOf({ llm: { provider, model }, env, holder }: Pairing): Model {
  if (provider === 'gemini') return { provider: 'google', model, apiKeyEnv: holder('GEMINI_API_KEY') };
  if (provider === 'anthropic') return { provider, model, apiKeyEnv: holder('ANTHROPIC_API_KEY') };
  if (provider !== 'openai')
    throw new InputError(`the generic agent takes gemini, openai or anthropic, not "${provider}"`);
  const baseUrl = env.OPENAI_API_BASE || env.OPENAI_BASE_URL;
  if (!baseUrl) return { provider, model, apiKeyEnv: holder('OPENAI_API_KEY') };
  const apiKeyEnv = env.OPENAI_API_KEY ? holder('OPENAI_API_KEY') : undefined;
  return { provider: 'openai-compatible', model, baseUrl, apiKeyEnv };
}

/** As under the bridge, a CLI uses its own login and settings, and the matrix's model is only a label. */
function bridge(wanted: string, { agent, llm, env, holder }: Pairing): Own {
  const name = connectorNamed(wanted);
  if (!name) throw new InputError(`--agent takes codex, claude, openclaw or hermes, not "${wanted}"`);
  const time = option(agent.args, 'timeout');
  const budget = time ? { time } : undefined;
  if (name === 'openclaw' || name === 'hermes') {
    const options = remoteFromEnv(name, env, llm.model);
    const held = { ...options, apiKeyEnv: options.apiKeyEnv && holder(options.apiKeyEnv) };
    return { agent: name === 'hermes' ? { hermes: held } : { openclaw: held }, budget };
  }
  const prefix = name === 'codex' ? 'CODEX' : 'CLAUDE';
  const { bin, headless } = presets[name];
  const args = headless(env[`${prefix}_MODEL`] || undefined);
  return { agent: { bin: env[`${prefix}_BIN`]?.trim() || bin, adapter: 'generic-stdin', args }, budget };
}

/** The value of one of Go's flags: one dash or two, then a space or an equals sign. */
function option(args: string[], name: string): string | undefined {
  const at = args.findLastIndex((arg) => new RegExp(`^--?${name}(=|$)`).test(arg));
  return at < 0 ? undefined : (/=(.*)/.exec(args[at] ?? '')?.[1] ?? args[at + 1]);
}

/** The agent that k8s-ai-bench's bridge means by the value of its `--agent`. */
function connectorNamed(text: string): Connector | undefined {
  const connectors = Object.keys(spellings) as Connector[];
  return connectors.find((name) => spellings[name].includes(text.trim().toLowerCase()));
}
