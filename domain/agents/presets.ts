import type { CliName } from './outside.js';
import { claudeCode } from './presets/claude-code.js';
import { codex } from './presets/codex.js';
import { geminiCli } from './presets/gemini-cli.js';
import type { Preset } from './presets/preset.js';

export const presets: Record<CliName, Preset> = { codex, 'claude-code': claudeCode, 'gemini-cli': geminiCli };
