/** Pulls images, and remembers which were pulled or built, so that those and no others can be removed later. */
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { jsonOf } from '../../../domain/json.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { messageOf } from '../../../domain/problems.js';
import { formatMs } from '../../../domain/report/text.js';
import type { Services } from '../../services.js';
import { sha256 } from '../../store/keys.js';
import { ContainerCli } from './container-cli.js';
import { type Image, inspectImage, productsCache } from './image.js';

export interface WantedImage {
  name: string;
  /** Such as linux/amd64. The engine's own by default. */
  platform?: string;
}

const pulledRecord = z.object({
  format: z.literal(1),
  engine: z.enum(['docker', 'podman']),
  name: z.string(),
  id: z.string().regex(/^\w+$/),
});

/** Docker's words and Podman's. Any other failure to inspect an image leaves open whose it is. */
const absent = /no such image|image not known/i;

/** The registry's error code, and the HTTP status as the engines print it. */
const rateLimited = /toomanyrequests|too many requests|status(?: ?code)?:? 429\b/i;

const firstWaitMs = 2000;
const longestWaitMs = 5 * 60_000;
/** Docker Hub counts pulls over six hours. */
const giveUpAfterMs = 6.5 * 3_600_000;

class RateLimit extends Fault {}

/** Images belong to a machine, so their records stay out of the store. A record's time is its image's last use. */
function recordsFolder({ home }: Services): string {
  return join(home, 'pulled-images');
}

function recordOf(name: string, { engine }: ContainerCli, services: Services): string {
  return join(recordsFolder(services), `${sha256(`${engine} ${name}`)}.json`);
}

export async function recordImage(
  name: string,
  { id }: Image,
  cli: ContainerCli,
  services: Services,
): Promise<void> {
  await mkdir(recordsFolder(services), { recursive: true });
  await writeFile(recordOf(name, cli, services), JSON.stringify({ format: 1, engine: cli.engine, name, id }));
}

/** An image that someone else put there has no record. */
export async function noteUse(name: string, cli: ContainerCli, services: Services): Promise<void> {
  await utimes(recordOf(name, cli, services), new Date(), new Date()).catch(() => undefined);
}

/** The fault for a pull or a build that failed: `waitOutRateLimit` waits for those that a registry limited. */
export function pullFailure(message: string, cause?: unknown): Fault {
  return new (rateLimited.test(message) ? RateLimit : Fault)('infrastructure', message, { cause });
}

/** Pulls the image if the engine lacks it, or has it only for another platform. */
export async function findImage(
  { name, platform }: WantedImage,
  cli: ContainerCli,
  services: Services,
  signal?: AbortSignal,
): Promise<Image> {
  const fits = (image: Image) =>
    !platform || !image.platform || `${platform}/`.startsWith(`${image.platform}/`);
  let wasAbsent = false;
  const present = await inspectImage(name, cli).catch((error: unknown) => {
    wasAbsent = absent.test(messageOf(error));
  });
  if (present && fits(present)) {
    await noteUse(name, cli, services);
    return present;
  }
  const flags = platform ? [`--platform=${platform}`] : [];
  await cli.run(['pull', '--quiet', ...flags, '--', name], signal).catch((cause: unknown) => {
    signal?.throwIfAborted();
    throw pullFailure(`The image ${name} cannot be pulled: ${messageOf(cause)}`, cause);
  });
  const image = await inspectImage(name, cli);
  if (wasAbsent) await recordImage(name, image, cli, services);
  if (!fits(image))
    throw new Fault('permanent', `The image ${name} is for ${image.platform}, not ${platform}`);
  return image;
}

/** Repeats `find` while the registry limits pulls. The engines do not pass on the time that it asks for. */
export async function waitOutRateLimit(
  find: () => Promise<Image>,
  { signal, progress }: { signal?: AbortSignal; progress?(text: string | undefined): void },
): Promise<Image> {
  for (let waitedMs = 0; ; ) {
    try {
      return await find();
    } catch (error) {
      if (!(error instanceof RateLimit)) throw error;
      if (waitedMs >= giveUpAfterMs)
        throw new Fault(
          'permanent',
          `${error.message}. Waited ${formatMs(waitedMs)}. Log in to the registry`,
        );
    }
    const waitMs = Math.min(waitedMs + firstWaitMs, longestWaitMs);
    progress?.("waiting out the image registry's rate limit");
    await sleep(waitMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
    progress?.(undefined);
    waitedMs += waitMs;
  }
}

export interface PrunedImages {
  removed: string[];
  /** Those that the engine would not remove, such as one that a container uses. */
  kept: { name: string; reason: string }[];
}

/** Removes the images that were pulled for this `RETRIAL_HOME`, and last used before a time. */
export async function pruneImages(services: Services, before: string, dryRun = false): Promise<PrunedImages> {
  const folder = recordsFolder(services);
  const pruned: PrunedImages = { removed: [], kept: [] };
  for (const file of await readdir(folder).catch(() => [])) {
    const path = join(folder, file);
    const record = pulledRecord.safeParse(jsonOf(await readFile(path, 'utf8'))).data;
    if (!record || (await stat(path)).mtime.toISOString() >= before) continue;
    const { engine, name, id } = record;
    try {
      const cli = await ContainerCli.connect(engine, services.env);
      const image = await inspectImage(name, cli).catch((error: unknown) => {
        if (!absent.test(messageOf(error))) throw error;
      });
      // The name may by now stand for an image that the user pulled or built. Any other name of theirs keeps it too.
      if (image?.id === id) {
        if (!dryRun) await cli.run(['image', 'rm', '--no-prune', '--', name]);
        pruned.removed.push(name);
      }
      if (dryRun) continue;
      await rm(productsCache(id, services), { recursive: true, force: true });
      await rm(path);
    } catch (error) {
      pruned.kept.push({ name, reason: `${engine}: ${messageOf(error)}` });
    }
  }
  return pruned;
}
