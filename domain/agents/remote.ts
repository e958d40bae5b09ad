import type { Env } from '../env.js';
import { InputError } from '../problems.js';
import { optionsOf, type RemoteName, type RemoteOptions, remoteName, remoteOptions } from './outside.js';

/** The variables of k8s-ai-bench's bridge, each followed by the older names that it still accepts. */
const bridges = {
  openclaw: {
    url: ['OPENCLAW_BASE_URL', 'OPENCLAW_API_URL'],
    token: ['OPENCLAW_GATEWAY_TOKEN', 'OPENCLAW_API_KEY'],
    target: ['OPENCLAW_AGENT_TARGET', 'OPENCLAW_SESSION_ID', 'OPENCLAW_MODEL'],
    insecure: 'OPENCLAW_INSECURE_SKIP_VERIFY',
  },
  hermes: {
    url: ['HERMES_BASE_URL', 'COPILOT_HERMES_BASE_URL'],
    token: ['HERMES_GATEWAY_TOKEN', 'COPILOT_HERMES_API_KEY'],
    target: ['HERMES_AGENT_TARGET', 'COPILOT_HERMES_MODEL'],
    insecure: 'HERMES_INSECURE_SKIP_VERIFY',
  },
} as const;

/** Spells out `agent: openclaw` or `agent: hermes`. The token stays in its variable. */
export function remoteFromEnv(
  name: RemoteName,
  env: Env,
  openclawTarget = 'openclaw/default',
): RemoteOptions {
  const bridge = bridges[name];
  const firstSet = (names: readonly string[]) => names.find((variable) => env[variable]?.trim());
  const setting = (names: readonly string[]) => env[firstSet(names) ?? '']?.trim();
  const options = remoteOptions.safeParse({
    url: setting(bridge.url),
    target: setting(bridge.target) ?? (name === 'hermes' ? 'hermes-agent' : openclawTarget),
    apiKeyEnv: firstSet(bridge.token),
    insecureTls: /^(1|t|true)$/i.test(setting([bridge.insecure]) ?? ''),
  });
  if (options.success) return options.data;
  const message = setting(bridge.url)
    ? `${firstSet(bridge.url)}: ${options.error.issues[0]?.message}`
    : `${bridge.url[0]} is not set`;
  const fix = `Set ${bridge.url[0]} to the agent's address, or write agent: { ${name}: { url, target, apiKeyEnv } }.`;
  throw new InputError([{ message, fix }]);
}

/** Undefined for an agent that is not a remote one. */
export function remoteOf(agent: string | object, env: Env): RemoteOptions | undefined {
  const name = remoteName.safeParse(agent).data;
  return name ? remoteFromEnv(name, env) : remoteOptions.safeParse(optionsOf(agent)).data;
}

/** Takes a bare address, a base URL or the whole of it, as the bridge does. */
export function completionsUrl(url: string): string {
  const whole = new URL(url);
  const base = whole.pathname.replace(/\/+$/, '');
  if (base.endsWith('/chat/completions')) whole.pathname = base;
  else whole.pathname = `${base}${/\/v\d\w*$/.test(base) ? '' : '/v1'}/chat/completions`;
  return whole.href;
}
