import { chmod, mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { StepContext } from '../../../../activities/context.js';
import { isInside } from '../../../../adapters/paths.js';
import type { ImageRunner, Service } from '../../../../adapters/sandbox/image-sandbox.js';
import { openSandboxProvider } from '../../../../adapters/sandbox/open-sandbox.js';
import { scratchOf, withScratch } from '../../../../adapters/sandbox/scratch.js';
import { sha256 } from '../../../../adapters/store/keys.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import type { HarborContainers, HarborService, HarborTask, Value } from '../../schema/harbor.js';
import { type ArchiveEntry, below, isOfEnvironment, unpack } from '../../schema/harbor-archive.js';

export async function imageRunner({ suite, services }: StepContext): Promise<ImageRunner> {
  const { name, images } = await openSandboxProvider(suite.sandbox, services, { trusted: false });
  if (!images) throw new Fault('permanent', `${name} cannot build and run the images of Harbor's tasks`);
  return images;
}

/** Builds or pulls the images that this worker lacks. */
export async function prepareServices(
  task: HarborTask,
  { services, buildMs }: HarborContainers,
  context: StepContext,
): Promise<Service[]> {
  const prepared: Service[] = [];
  for (const service of services) {
    const env = { ...proxies(context), ...filled(service.env, context) };
    prepared.push({ ...service, env, image: await prepareImage(task, service.image, buildMs, context) });
  }
  return prepared;
}

async function prepareImage(
  task: HarborTask,
  image: HarborService['image'],
  timeoutMs: number,
  context: StepContext,
): Promise<string> {
  const { signal, progress } = context;
  const runner = await imageRunner(context);
  if (typeof image === 'string') return runner.prepare(image, { signal, progress });
  const { hash, dockerfile, target } = image;
  const args = filled(image.args, context);
  return withScratch(scratchOf(context.services), (scratch) =>
    runner.prepare(
      {
        key: sha256(JSON.stringify([hash, dockerfile, target, args])),
        context: async () => thaw(await frozenFolder(task, image.context, context), join(scratch, 'context')),
        ...{ dockerfile, target, timeoutMs },
        args: { ...proxies(context), ...args },
      },
      { signal, progress },
    ),
  );
}

export async function frozenFolder(
  { archives }: HarborTask,
  folder: string,
  { services }: StepContext,
): Promise<ArchiveEntry[]> {
  return below(
    folder,
    unpack(await services.blobs.get(isOfEnvironment(folder) ? archives.environment : archives.rest)),
  );
}

/** Returns `target`. Links are made last, so that nothing is written through one. */
export async function thaw(entries: ArchiveEntry[], target: string): Promise<string> {
  const ofType = (wanted: ArchiveEntry['type']) => entries.filter(({ type }) => type === wanted);
  const place = ({ path }: ArchiveEntry) => join(target, path);
  if (!entries.every((entry) => isInside(place(entry), target)))
    throw new Fault('permanent', "A task's archive holds a path that leads out of it");
  await mkdir(target);
  for (const entry of ofType('folder')) await mkdir(place(entry));
  for (const entry of ofType('file')) await writeFile(place(entry), entry.content);
  for (const entry of ofType('link')) await symlink(entry.content, place(entry));
  for (const entry of entries.toReversed()) if (entry.type !== 'link') await chmod(place(entry), entry.mode);
  return target;
}

/** With the worker's variables in them. */
export function filled(values: Record<string, Value>, { services }: StepContext): Record<string, string> {
  const textOf = (part: Value[number]): string => {
    if (typeof part === 'string') return part;
    const text = services.env[part.variable] ?? part.otherwise;
    if (text === undefined)
      throw new Fault('permanent', `The task needs ${part.variable}, which this worker has not set`);
    return text;
  };
  return Object.fromEntries(
    Object.entries(values).map(([name, parts]) => [name, parts.map(textOf).join('')]),
  );
}

/** No task names these, and behind a proxy every task needs them. */
function proxies({ suite, services }: StepContext): Record<string, string> {
  const names = suite.harbor?.passEnv?.filter((name) => /^(https?|ftp|all|no)_proxy$/i.test(name)) ?? [];
  return Object.fromEntries(names.map((name) => [name, services.env[name] ?? '']));
}
