import { hookBefore, type Preset } from './preset.js';

const fileTools = ['Bash', 'Monitor', 'Read', 'Grep', 'Glob', 'Edit', 'Write', 'NotebookEdit'];

export const claudeCode: Preset = {
  title: 'Claude Code',
  bin: 'claude',
  npmPackage: '@anthropic-ai/claude-code',
  providers: ['anthropic', 'openai-compatible'],
  fileTools,

  headless: (model) => ['-p', '--output-format', 'text', ...(model ? ['--model', model] : [])],

  launch({ endpoint, home, mcpUrl, ownTools, guard, confined }) {
    const retrial = { type: 'http', url: mcpUrl, headers: { Authorization: `Bearer ${endpoint.key}` } };
    const settings = {
      permissions: { deny: ['WebSearch', 'WebFetch'] },
      ...(guard && { hooks: { PreToolUse: hookBefore(fileTools, guard) } }),
    };
    return {
      args: [
        `--mcp-config=${home}/mcp.json`,
        '--strict-mcp-config',
        ...(ownTools ? [] : ['--tools', '']),
        '--no-session-persistence',
        '--dangerously-skip-permissions',
      ],
      env: {
        CLAUDE_CONFIG_DIR: home,
        ANTHROPIC_BASE_URL: endpoint.origin,
        ANTHROPIC_API_KEY: endpoint.key,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        ENABLE_TOOL_SEARCH: 'false',
        // It runs unattended as root only when told that it is in a sandbox, and many images run as root.
        ...(confined && { IS_SANDBOX: '1' }),
      },
      files: {
        'settings.json': JSON.stringify(settings),
        'mcp.json': JSON.stringify({ mcpServers: mcpUrl ? { retrial } : {} }),
      },
    };
  },
};
