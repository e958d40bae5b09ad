/** Sandboxes that are an image's own file system, for cases that bring their whole environment. */
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Command, Exit, StartOptions } from './sandbox.js';

type Waiting = Pick<StartOptions, 'signal' | 'progress'>;

export interface Build {
  /** A hash of all that the image is made from. An engine that has built it once does not build it again. */
  key: string;
  /** Gives the build's context, a folder of the worker's. It is called only if there is something to build. */
  context(): Promise<string>;
  /** Relative to the context. */
  dockerfile: string;
  target?: string;
  args: Record<string, string>;
  timeoutMs: number;
}

export interface HealthCheck {
  argv: string[];
  intervalMs: number;
  timeoutMs: number;
  /** Failures in this first period do not count, and are `startIntervalMs` apart. */
  startPeriodMs: number;
  startIntervalMs: number;
  retries: number;
}

/** One container. What it leaves out is as its image says. */
export interface Service {
  /** Its host names. Messages use the first. */
  names: [string, ...string[]];
  /** As `ImageRunner.prepare` returned it. */
  image: string;
  entrypoint?: string[];
  command?: string[];
  env: Record<string, string>;
  user?: string;
  workdir?: string;
  /** It must pass before the next service starts. False turns off the image's own. */
  health?: HealthCheck | false;
  /** It must exit with 0 before the next service starts. */
  completes?: boolean;
}

export interface ImageStartOptions extends Waiting, Pick<StartOptions, 'mounts' | 'forwards'> {
  /** Started in this order. They share one network, in which each of their names is the loopback address. */
  services: Service[];
  /** The name of the service that commands run in. Unless it has a `command`, it is given one that waits for ever. */
  main: string;
  /** Whether they reach the internet, as the engine's containers do by default. */
  internet: boolean;
  /** For the main service, where the suite's `sandbox` sets none. */
  limits: { cpus?: number; memory?: string };
  /** For all of the services to be up and healthy. */
  timeoutMs: number;
}

export interface ImageCommand extends Command {
  /** A name or an id, with or without a group. The main service's by default. */
  user?: string;
  /** The sandbox's `workdir` by default. */
  cwd?: string;
}

/** Every file and process lasts until `stop`: it is never restarted. */
export interface ImageSandbox {
  readonly workdir: string;
  /**
   * Mounts that the sandbox was not started with are copied in. Once a command has broken the sandbox, as by
   * deleting `sh`, the others exit with 126.
   */
  exec(command: ImageCommand): Promise<Exit>;
  /** Starts a program whose standard streams stay open, as a server on stdio needs. */
  attach(argv: string[], options: Pick<ImageCommand, 'user' | 'cwd'>): ChildProcessWithoutNullStreams;
  /** Makes a request from inside the sandbox's network. */
  fetch(url: string | URL, init?: RequestInit): Promise<Response>;
  /** Removes every container. It never throws. */
  stop(): Promise<void>;
}

export interface ImageRunner {
  /** Pulls a named image, or builds one, unless the engine has it. Returns its id. */
  prepare(image: string | Build, options: Waiting): Promise<string>;
  start(options: ImageStartOptions): Promise<ImageSandbox>;
}
