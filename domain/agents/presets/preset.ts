import type { Endpoint } from '../../gateway/variables.js';
import type { Provider } from '../../suite/model.js';

/** How one try wants a CLI set up. */
export interface Setup {
  endpoint: Endpoint;
  /** An empty folder for its settings and state, outside the workspace. */
  home: string;
  /** Where to find Retrial's tools, if there are any to offer. */
  mcpUrl: string | undefined;
  /** False where it must work through Retrial's tools alone. */
  ownTools: boolean;
  /** A shell command to run before each of its file tools. Exit status 2 refuses the call. */
  guard: string | undefined;
  confined: boolean;
}

export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** By their paths in `home`. */
  files: Record<string, string>;
}

/** What it takes to run a maker's CLI unattended: the prompt on stdin, the answer on stdout. */
export interface Preset {
  readonly title: string;
  readonly bin: string;
  readonly npmPackage: string;
  /** The providers whose API it speaks, its maker's first. */
  readonly providers: readonly Provider[];
  /** Its own tools that reach files, as the model calls them. */
  readonly fileTools: readonly string[];
  /** The arguments for one task, with whatever settings and login it finds. */
  headless(model?: string): string[];
  /** What to add to those, so that it talks to the gateway and to nothing else. */
  launch(setup: Setup): Launch;
}

/** All three CLIs describe a hook alike. */
export function hookBefore(tools: string[], command: string): object[] {
  return [{ matcher: `^(${tools.join('|')})$`, hooks: [{ type: 'command', command }] }];
}
