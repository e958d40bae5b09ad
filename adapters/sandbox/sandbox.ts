import type { ImageRunner } from './image-sandbox.js';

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
  /** Besides the sandbox's own. Give them with its first command: to add one, a sandbox may end its processes. */
  mounts?: Mount[];
  /** They stay open afterwards, for the processes that the command leaves running. */
  forwards?: Forward[];
  /** Kills the command and the processes that it started, and no others. `exec` then resolves, with `killed`. */
  signal?: AbortSignal;
  /** Kills what the command leaves in the background as soon as it exits. */
  endsItsProcesses?: boolean;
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
  /** The part of `cutBytes` that was dropped from stderr, if any. */
  stderrCutBytes?: number;
}

/** A path relative to the workspace, one character a byte (Latin-1), since file names need not be UTF-8. */
export type RawPath = string;

export interface FileEntry {
  path: RawPath;
  type: 'file' | 'executable' | 'link';
  /** For a link, its target. */
  content: Buffer;
}

export interface PutOptions {
  /** Paths to delete first. */
  remove?: RawPath[];
  signal?: AbortSignal;
}

/** A file or link that may differ from the base's. One that was only touched, or written with the same bytes, is listed too. */
export interface Change {
  path: RawPath;
  deleted: boolean;
  bytes: number;
}

/**
 * Where one try's commands run. Files and background processes last from one command to the next, and all of it ends
 * with `stop` or with the worker. Only bytes cross this interface, so the sandbox may be on another machine.
 *
 * The methods on files do as `endProcesses` first, so that nothing a command left running can change what is
 * read, or see what is written.
 */
export interface Sandbox {
  /** The workspace as commands see it. They start there. */
  readonly workdir: string;
  /** Resolves when the command exits, whatever it leaves running. A command that fails is an `Exit`. A sandbox that fails throws. */
  exec(command: Command): Promise<Exit>;
  /** Writes files into the workspace, over whatever is in their way. */
  putFiles(files: FileEntry[], options?: PutOptions): Promise<void>;
  /** Follows no link, and leaves out paths that hold neither a file nor a link. */
  getFiles(paths: RawPath[]): Promise<FileEntry[]>;
  listChanges(): Promise<Change[]>;
  /** Copies these paths of the workspace to `folder`/workspace, and all of `$HOME` to `folder`/home. */
  copyOut(paths: RawPath[], folder: string): Promise<void>;
  /** Kills every process. Only the files in the workspace, `$HOME` and `$TMPDIR` are kept for the next command. */
  endProcesses(): Promise<void>;
  /** Kills every process and deletes every file. It never throws. */
  stop(): Promise<void>;
}

export interface StartOptions {
  /** A folder of the worker's that the workspace starts as. It is never changed. Empty by default. */
  base?: string;
  /** Likewise for `$HOME`. */
  home?: string;
  /** Commands get the worker's network. Never for an agent, or for tests that run its code. */
  network?: boolean;
  mounts?: Mount[];
  /** Copies `base` instead of overlaying it, which is slower. */
  copy?: boolean;
  /** Folders to keep out of sight even if they lie among the system's programs. */
  hide?: string[];
  /** For sandboxes that run images. */
  image?: string;
  /** The image's, where it is published for only one. */
  platform?: string;
  /** Says what a slow start is waiting for. */
  progress?(text: string | undefined): void;
  /** Commands will have forwards, so the image that those need is pulled now, and not in a command's time. */
  forwards?: boolean;
  /** Cancels that pull, and any wait for a registry. */
  signal?: AbortSignal;
}

/** One way to run sandboxes, such as bubblewrap or Podman, which has been found to work on this worker. */
export interface SandboxProvider {
  readonly name: string;
  start(options: StartOptions): Promise<Sandbox>;
  /** Where it can build images, and run commands in an image's own file system. */
  readonly images?: ImageRunner;
}
