import { hookBefore, type Preset } from './preset.js';

const fileTools = [
  'run_shell_command',
  'read_file',
  'read_many_files',
  'list_directory',
  'glob',
  'grep_search',
  'replace',
  'write_file',
];

const webTools = ['google_web_search', 'web_fetch'];

export const geminiCli: Preset = {
  title: 'Gemini CLI',
  bin: 'gemini',
  npmPackage: '@google/gemini-cli',
  providers: ['google'],
  fileTools,

  headless: (model) => ['--output-format', 'text', ...(model ? ['--model', model] : [])],

  launch({ endpoint, home, mcpUrl, ownTools, guard }) {
    const retrial = { httpUrl: mcpUrl, trust: true, headers: { Authorization: `Bearer ${endpoint.key}` } };
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      mcpServers: mcpUrl ? { retrial } : {},
      ...(guard && { hooks: { BeforeTool: hookBefore(fileTools, guard) } }),
    };
    // A policy takes tools away by name. An empty `tools.core` would take the MCP tools with them.
    const denied = ownTools ? webTools : [...webTools, ...fileTools, 'invoke_agent'];
    const policy = `[[rule]]\ntoolName = ${JSON.stringify(denied)}\ndecision = "deny"\npriority = 999\n`;
    return {
      args: ['--approval-mode', 'yolo'],
      env: { GEMINI_CLI_HOME: home, GEMINI_CLI_TRUST_WORKSPACE: 'true', GEMINI_CLI_NO_RELAUNCH: 'true' },
      files: { '.gemini/settings.json': JSON.stringify(settings), '.gemini/policies/retrial.toml': policy },
    };
  },
};
