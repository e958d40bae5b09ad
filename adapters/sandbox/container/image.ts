import { type Dirent, existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Repository } from '../../git/git.js';
import type { Services } from '../../services.js';
import { dockerHealthCheck } from '../health-check.js';
import type { HealthCheck } from '../image-sandbox.js';
import { scratchOf, withScratch } from '../scratch.js';
import { type ContainerCli, containerName } from './container-cli.js';

/** Times are in nanoseconds, and 0 stands for the default. */
const healthcheck = z
  .object({
    Test: z.array(z.string()),
    Interval: z.number(),
    Timeout: z.number(),
    StartPeriod: z.number(),
    StartInterval: z.number(),
    Retries: z.number(),
  })
  .partial();

const words = z.array(z.string()).nullish();

const inspection = z.tuple([
  z.object({
    Id: z.string(),
    Os: z.string().optional(),
    Architecture: z.string().optional(),
    Config: z.object({
      Env: words,
      WorkingDir: z.string().nullish(),
      User: z.string().nullish(),
      Entrypoint: words,
      Cmd: words,
      Healthcheck: healthcheck.nullish(),
    }),
    /** Where Podman has it. */
    Healthcheck: healthcheck.nullish(),
  }),
]);

export interface Image {
  id: string;
  /** Such as linux/amd64. */
  platform?: string;
  env: Record<string, string>;
  workingDir: string;
  user: string;
  entrypoint: string[];
  command: string[];
  health?: HealthCheck;
}

/** An image's own copy of the project. */
export interface Project {
  path: string;
  /** A folder of the worker's with what was built or installed there: the files that git ignores. */
  products: string;
}

/** Throws if the engine lacks it. */
export async function inspectImage(name: string, cli: ContainerCli): Promise<Image> {
  const printed = await cli.run(['image', 'inspect', '--', name]);
  const [{ Id, Os, Architecture, Config, Healthcheck }] = inspection.parse(JSON.parse(printed));
  return {
    id: Id.replace('sha256:', ''),
    platform: Os && Architecture && `${Os}/${Architecture}`,
    env: Object.fromEntries((Config.Env ?? []).map((pair) => pair.split(/=(.*)/s))),
    workingDir: Config.WorkingDir?.replace(/\/+$/, '') ?? '',
    user: Config.User ?? '',
    entrypoint: Config.Entrypoint ?? [],
    command: Config.Cmd ?? [],
    health: healthOf(Config.Healthcheck ?? Healthcheck ?? {}),
  };
}

function healthOf(check: z.infer<typeof healthcheck>): HealthCheck | undefined {
  const ms = (nanoseconds?: number) => (nanoseconds ? nanoseconds / 1e6 : undefined);
  return dockerHealthCheck(check.Test ?? [], {
    intervalMs: ms(check.Interval),
    timeoutMs: ms(check.Timeout),
    startPeriodMs: ms(check.StartPeriod),
    startIntervalMs: ms(check.StartInterval),
    retries: check.Retries || undefined,
  });
}

export function productsCache(imageId: string, { cacheDir }: Services): string {
  return join(cacheDir, 'images', imageId);
}

/**
 * An image with files in its working folder has the project installed from there, as SWE-bench's have in
 * /testbed. The workspace must take that folder's place: tests would otherwise import the unfixed code, and
 * the agent could read its history.
 */
export async function projectIn(
  image: Image,
  cli: ContainerCli,
  services: Services,
): Promise<Project | undefined> {
  if (!image.workingDir) return undefined;
  const cached = productsCache(image.id, services);
  if (!existsSync(cached)) await extract(image, cached, cli, services);
  const products = join(cached, 'products');
  return existsSync(products) ? { path: image.workingDir, products } : undefined;
}

function extract(
  { id, workingDir }: Image,
  cached: string,
  cli: ContainerCli,
  services: Services,
): Promise<void> {
  return withScratch(scratchOf(services), async (scratch) => {
    const [name, draft] = [containerName(), join(scratch, 'draft')];
    const products = join(draft, 'products');
    await mkdir(draft);
    await cli.run(['create', `--name=${name}`, '--network=none', '--entrypoint=true', id]);
    await cli
      .run(['cp', `${name}:${workingDir}`, products])
      .finally(() => cli.run(['rm', '--volumes', name]));
    const entries = await readdir(products, { withFileTypes: true });
    if (entries.some(isOfProject)) await keepIgnored(products, scratch);
    else await rm(products, { recursive: true });
    await mkdir(dirname(cached), { recursive: true });
    await rename(draft, cached).catch((error) => {
      if (!existsSync(cached)) throw error;
    });
  });
}

/** A home folder has dotfiles, and Go's /go has folders. Neither is a project. */
function isOfProject(entry: Dirent): boolean {
  return entry.name === '.git' || (entry.isFile() && !entry.name.startsWith('.'));
}

async function keepIgnored(folder: string, scratch: string): Promise<void> {
  await rm(join(folder, '.git'), { recursive: true, force: true });
  await (await Repository.init(join(scratch, 'git'))).over(folder).run(['clean', '-ffdq']);
}
