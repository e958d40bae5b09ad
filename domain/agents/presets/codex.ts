import { hookBefore, type Preset, type Setup } from './preset.js';

/** A JSON string, number, boolean or list is a TOML one too. */
function toml(settings: Record<string, string | number | boolean | string[]>): string {
  return Object.entries(settings)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('');
}

function config({ endpoint, mcpUrl, ownTools }: Setup): string {
  return toml({
    model_provider: 'retrial',
    'model_providers.retrial.name': 'Retrial',
    'model_providers.retrial.base_url': `${endpoint.origin}/v1`,
    'model_providers.retrial.env_key': 'OPENAI_API_KEY',
    'model_providers.retrial.wire_api': 'responses',
    web_search: 'disabled',
    check_for_update_on_startup: false,
    'analytics.enabled': false,
    'features.plugins': false,
    'features.apps': false,
    'features.image_generation': false,
    ...(mcpUrl && {
      'mcp_servers.retrial.url': mcpUrl,
      'mcp_servers.retrial.bearer_token_env_var': 'RETRIAL_MCP_TOKEN',
      'mcp_servers.retrial.required': true,
      // Otherwise the model must search for the tools that its prompt tells it to use.
      'mcp_servers.retrial.omit_tools_from': ['deferred'],
      'mcp_servers.retrial.startup_timeout_sec': 120,
      'mcp_servers.retrial.tool_timeout_sec': 3600,
    }),
    ...(!ownTools && { 'features.shell_tool': false, 'features.view_image': false, 'agents.enabled': false }),
  });
}

export const codex: Preset = {
  title: 'Codex',
  bin: 'codex',
  npmPackage: '@openai/codex',
  providers: ['openai', 'openai-compatible'],
  fileTools: ['exec_command', 'shell', 'shell_command', 'apply_patch', 'view_image'],

  headless: (model) => ['exec', '--ephemeral', '--skip-git-repo-check', ...(model ? ['--model', model] : [])],

  launch(setup) {
    const { home, guard } = setup;
    const hooks = guard && {
      hooks: { PreToolUse: hookBefore(['Bash', 'apply_patch', 'view_image'], guard) },
    };
    return {
      // Its own sandbox cannot start inside ours, and nobody is there to approve a command or our hook.
      args: [
        '--dangerously-bypass-approvals-and-sandbox',
        ...(hooks ? ['--dangerously-bypass-hook-trust'] : []),
      ],
      env: { CODEX_HOME: home },
      files: { 'config.toml': config(setup), ...(hooks && { 'hooks.json': JSON.stringify(hooks) }) },
    };
  },
};
