/** A file or folder of the worker's, shown inside the sandbox. */
export interface Mount {
  source: string;
  /** The same path as `source` by default. */
  target?: string;
  writable?: boolean;
}

/** A loopback port inside the sandbox that leads to a unix socket outside: its only way out. */
export interface Forward {
  port: number;
  socket: string;
}

export interface Command {
  argv: string[];
  stdin?: string | Uint8Array;
  /** Added to a minimal environment. Nothing of the worker's own passes through. */
  env?: Record<string, string>;
  mounts?: Mount[];
  forwards?: Forward[];
  /** Ends the command and all that it started. `exec` then resolves, with `killed`. */
  signal?: AbortSignal;
  /** How much of each stream to keep, half from its start and half from its end. */
  maxOutputBytes?: number;
}

export interface Exit {
  /** Null when it was killed. */
  code: number | null;
  killed: boolean;
  stdout: string;
  stderr: string;
  /** How much output was dropped from the middle. */
  cutBytes: number;
}

/** A folder that commands start in. Its files last from one command to the next; no process does. */
export interface Workspace {
  /** The folder as commands see it. */
  readonly path: string;
  /** A command that fails is an `Exit`. A sandbox that fails throws. */
  exec(command: Command): Promise<Exit>;
  close(): Promise<void>;
}

export interface WorkspaceOptions {
  /** The folder to start from, which is never changed. Empty by default. */
  base?: string;
  /** For every command. */
  mounts?: Mount[];
  /** For sandboxes that run images. */
  image?: string;
}

export interface Sandbox {
  readonly name: string;
  open(options: WorkspaceOptions): Promise<Workspace>;
}
