import { join } from 'node:path';
import { Fault } from '../../../domain/orchestration/faults.js';
import { formatMs } from '../../../domain/report/text.js';
import { withTimeLimit } from '../../programs/time-limit.js';
import type { Services } from '../../services.js';
import type { Build } from '../image-sandbox.js';
import { type ContainerCli, proxyVariables } from './container-cli.js';
import { type Image, inspectImage } from './image.js';
import { noteUse, pullFailure, recordImage } from './pull.js';

/** Builds an image unless the engine has it. `prune --images` removes it as it does those that were pulled. */
export async function buildImage(
  build: Build,
  platform: string | undefined,
  cli: ContainerCli,
  services: Services,
  signal: AbortSignal,
): Promise<Image> {
  const name = `localhost/retrial-built:${[build.key, platform?.replaceAll('/', '-')].filter(Boolean).join('-')}`;
  const present = await inspectImage(name, cli).catch(() => undefined);
  if (present) return noteUse(name, cli, services).then(() => present);

  const context = await build.context();
  const noProxies = Object.fromEntries(proxyVariables.map((variable) => [variable, '']));
  const args = [
    'build',
    `--tag=${name}`,
    `--file=${join(context, build.dockerfile)}`,
    '--force-rm',
    // Podman's own format drops a Dockerfile's SHELL and HEALTHCHECK.
    ...(cli.engine === 'podman' ? ['--format=docker', '--http-proxy=false'] : []),
    ...(platform ? [`--platform=${platform}`] : []),
    ...(build.target ? [`--target=${build.target}`] : []),
    ...Object.entries({ ...noProxies, ...build.args }).map(([key, value]) => `--build-arg=${key}=${value}`),
    context,
  ];
  await withTimeLimit(build.timeoutMs, signal, async (limited) => {
    const { failed, output } = await cli.attempt(args, limited);
    signal.throwIfAborted();
    if (limited.aborted)
      throw new Fault('permanent', `The image was not built in ${formatMs(build.timeoutMs)}`);
    if (failed) throw pullFailure(`The image cannot be built: ${output}`);
  });
  const image = await inspectImage(name, cli);
  await recordImage(name, image, cli, services);
  return image;
}
