/** Starts one container of an `ImageSandbox` as Compose would: with its image's entry point, user and capabilities. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../../domain/orchestration/faults.js';
import { awaitHealth } from '../health-check.js';
import type { Service } from '../image-sandbox.js';
import { type ContainerCli, proxyVariables } from './container-cli.js';
import type { Image } from './image.js';

const readyMark = 'retrial: ready';
/** It reaps orphans, and outlives a command's `pkill sleep`. */
export const waitForEver = ['sh', '-c', `echo ${readyMark}; while :; do sleep 2147483647; done`];
/** An entry point may never run the command that it is given, so its work is awaited only this long. */
const entrypointPatienceMs = 10_000;

export interface Launch {
  name: string;
  flags: string[];
  /** A private folder of the worker's. */
  scratch: string;
  signal: AbortSignal;
}

export async function startService(
  service: Service,
  image: Image,
  launch: Launch,
  cli: ContainerCli,
): Promise<void> {
  const { name, signal } = launch;
  const title = `The service ${service.names[0]}`;
  const logs = async () => (await cli.attempt(['logs', '--tail=20', name], signal)).output;
  const throwIfStopped = async () => {
    if (!(await cli.stateOf(name)).Running)
      throw new Fault('infrastructure', `${title} stopped as it started: ${await logs()}`);
  };

  // Made before it is started, so that a worker which dies in between leaves nothing running.
  await cli.run(await createArgs(service, image, launch, cli), signal);
  await cli.run(['start', name], signal);

  if (service.completes) {
    const code = await cli.run(['wait', name], signal);
    if (code !== '0') throw new Fault('infrastructure', `${title} exited with ${code}: ${await logs()}`);
    return;
  }
  if (service.command === waitForEver && (service.entrypoint ?? image.entrypoint).length > 0) {
    const deadline = performance.now() + entrypointPatienceMs;
    while (!(await logs()).includes(readyMark) && performance.now() < deadline) {
      await throwIfStopped();
      await sleep(200, undefined, { signal });
    }
  }
  const health = service.health ?? image.health;
  if (!health) return;
  const probe = async (limited: AbortSignal) => {
    const { failed, output } = await cli.attempt(['exec', name, ...health.argv], limited);
    if (failed) await throwIfStopped();
    return failed ? output : undefined;
  };
  await awaitHealth(title, health, probe, signal);
}

async function createArgs(
  service: Service,
  image: Image,
  launch: Launch,
  cli: ContainerCli,
): Promise<string[]> {
  const { user, workdir } = service;
  // As in Compose, an entry point of the service's own drops the image's command.
  const command = service.command ?? (service.entrypoint ? [] : image.command);
  const [program = '', ...args] = [...(service.entrypoint ?? image.entrypoint), ...command];
  const withheld = proxyVariables.map((variable) => [variable, image.env[variable] ?? '']);
  const variables = Object.entries({ ...Object.fromEntries(withheld), ...service.env }).map((pair) =>
    pair.join('='),
  );
  // A file keeps values out of the worker's process list, but cannot hold one of several lines.
  const hasLines = (variable: string) => /[\r\n]/.test(variable);
  const envFile = join(launch.scratch, `${launch.name}.env`);
  await writeFile(envFile, variables.filter((each) => !hasLines(each)).join('\n'), { mode: 0o600 });
  return [
    'create',
    `--name=${launch.name}`,
    `--entrypoint=${program}`,
    '--log-driver=json-file',
    '--log-opt=max-size=1m',
    ...cli.commonFlags,
    `--env-file=${envFile}`,
    ...variables.filter(hasLines).map((variable) => `--env=${variable}`),
    ...(user ? [`--user=${user}`] : []),
    ...(workdir ? [`--workdir=${workdir}`] : []),
    ...launch.flags,
    image.id,
    ...args,
  ];
}
