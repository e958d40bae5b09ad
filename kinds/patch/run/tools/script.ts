import type { ToolOutput } from '../../../../activities/attempt/tool.js';
import type { Exit, Sandbox } from '../../../../adapters/sandbox/sandbox.js';

/** Of one tool result. Every later call of the model pays for it again. */
export const maxToolBytes = 32_000;

interface Script {
  /** Gets the arguments as $1 and on, so that nothing an agent wrote is ever parsed as shell. */
  text: string;
  args: string[];
  stdin?: Uint8Array;
  maxOutputBytes?: number;
}

/** Tools touch files only from inside the sandbox, where a link or a `..` leads nowhere else. */
export function runScript(sandbox: Sandbox, script: Script, signal: AbortSignal): Promise<Exit> {
  const { text, args, stdin, maxOutputBytes = maxToolBytes } = script;
  return sandbox.exec({ argv: ['sh', '-c', text, 'sh', ...args], stdin, maxOutputBytes, signal });
}

/** A script's opening that refuses anything but a plain file in $1. */
export const needsFile = '[ -f "$1" ] || { printf "%s is not a file\\n" "$1" >&2; exit 1; }';

export function refusal(output: string): ToolOutput {
  return { output, isError: true };
}

export function failureOf(exit: Exit): ToolOutput {
  return refusal(
    exit.killed ? 'The tool was stopped.' : exit.stderr.trim() || `It exited with ${exit.code}.`,
  );
}
