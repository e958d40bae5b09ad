import type { Agent } from '../agent.js';
import { cliAgent } from './cli.js';
import { commandAgent } from './command.js';
import { remoteAgent } from './remote.js';

export const outsideAgents: Record<string, Agent> = {
  command: commandAgent,
  codex: cliAgent('codex'),
  'claude-code': cliAgent('claude-code'),
  'gemini-cli': cliAgent('gemini-cli'),
  openclaw: remoteAgent,
  hermes: remoteAgent,
  remote: remoteAgent,
};
