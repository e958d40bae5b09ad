/** A file or folder of the worker's, shown inside the sandbox. */
export interface Mount {
  source: string;
  /** The same path as `source` by default, which is all that `sandbox: none` can do. */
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

/** How the worker's own programs reach a workspace's files while no command runs. */
export interface View {
  /** Goes before a program's argv. The program is not confined, so it must follow no link and run nothing. */
  wrapper: string[];
  /** Where such a program finds the files. */
  dir: string;
  /** A plain folder that holds at least every file that commands have written. */
  written: string;
}

/**
 * A folder that commands start in. Its files, `$HOME` and `$TMPDIR` last from one command to the next;
 * no process does. Commands on an overlay take turns.
 */
export interface Workspace {
  /** The folder as commands see it. */
  readonly path: string;
  readonly view: View;
  /** A command that fails is an `Exit`. A sandbox that fails throws. */
  exec(command: Command): Promise<Exit>;
  close(): Promise<void>;
}

export interface WorkspaceOptions {
  /** The folder to start from, which is never changed. Empty by default. */
  base?: string;
  /** For every command. */
  mounts?: Mount[];
  /** Copies `base` instead of overlaying it: slower to open, but commands can run side by side. */
  copy?: boolean;
  /** Folders to keep out of sight even if they lie among the system's programs. */
  hide?: string[];
  /** For sandboxes that run images. */
  image?: string;
  /** Commands will have forwards, so what those need is fetched now, and not in a command's time. */
  forwards?: boolean;
  /** Ends that fetch. */
  signal?: AbortSignal;
}

export interface Sandbox {
  readonly name: string;
  open(options: WorkspaceOptions): Promise<Workspace>;
}
