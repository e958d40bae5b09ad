const spellings = {
  codex: ['codex', 'codex-cli'],
  'claude-code': ['claude', 'claude-code', 'claude-cli'],
  openclaw: ['openclaw', 'openclaw-gateway'],
  hermes: ['hermes', 'hermes-gateway'],
};

export type Connector = keyof typeof spellings;

/** The agent that k8s-ai-bench's bridge means by the value of its `--agent`. */
export function connectorNamed(text: string): Connector | undefined {
  const connectors = Object.keys(spellings) as Connector[];
  return connectors.find((name) => spellings[name].includes(text.trim().toLowerCase()));
}
