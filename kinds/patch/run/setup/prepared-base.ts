/** A case's base commit with the result of its `setup` laid over it, which is what its sandboxes start from. */
import { existsSync, lstatSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { StepContext } from '../../../../activities/context.js';
import { openSnapshot, type Snapshot } from '../../../../adapters/git/snapshot.js';
import type { RawPath, SandboxProvider, StartOptions } from '../../../../adapters/sandbox/sandbox.js';
import { scratchOf, withScratch } from '../../../../adapters/sandbox/scratch.js';
import { foldersAbove, pathIn } from '../../../../adapters/sandbox/workspace-files.js';
import { sha256 } from '../../../../adapters/store/keys.js';
import { hasLayer, openLayer, publish } from '../../../../adapters/store/layers.js';
import type { PatchCase } from '../../schema/case.js';
import { runSetup, SetupFailure } from './run-setup.js';
import { startCommitOf } from './start-commit.js';

export interface PreparedBase extends Pick<StartOptions, 'base' | 'home'> {
  /** The paths in the workspace that are the setup's, and so never part of a diff. */
  installed: RawPath[];
}

/** The attempts that waited for a setup which failed, and those just after them, do not each run it again. */
const failures = new WeakMap<object, LRUCache<string, SetupFailure>>();

export async function preparedBase(
  testCase: PatchCase,
  snapshot: Snapshot,
  provider: SandboxProvider,
  options: StartOptions,
  { services, suite, signal, progress, checkDisk }: StepContext,
): Promise<PreparedBase> {
  const { setup, ...environment } = testCase.environment;
  if (!setup) return { base: snapshot.dir, installed: [] };
  const failed = failures.get(services) ?? new LRUCache({ max: 100, ttl: 60_000 });
  failures.set(services, failed);

  const machine = [provider.name, suite.sandbox, process.platform, process.arch, process.versions.modules];
  const idOn = (start: string) =>
    sha256(JSON.stringify([start, setup.command, setup.env, environment, machine]));
  const layerOn = async (start: string) => {
    const id = idOn(start);
    const make = async (folder: string) => {
      if (failed.has(id)) throw failed.get(id);
      const from = await openSnapshot(start, services);
      const sandbox = await provider.start({ ...options, base: from.dir, copy: true, network: true });
      try {
        await runSetup(
          sandbox,
          { setup, snapshot: from, caseEnv: environment.env, workerEnv: services.env, signal },
          folder,
        );
        await checkDisk();
      } catch (error) {
        if (!(error instanceof SetupFailure)) throw error;
        // A setup that only lacked room must run again once there is some.
        await checkDisk();
        failed.set(id, error);
        throw error;
      } finally {
        await sandbox.stop();
      }
    };
    return { id, start, dir: await openLayer(services, id, make, signal) };
  };

  progress('waiting for its setup');
  try {
    // The command may need a file that the earlier commit lacks. It then gets a layer for this commit alone, and keeps
    // it: the failure is not waited for again, and the tests run on the layer that the agent had.
    const hasOwn = await hasLayer(services, idOn(snapshot.id));
    const start = hasOwn ? snapshot.id : await startCommitOf(testCase, setup, services, signal);
    const layer = await layerOn(start).catch((error: unknown) => {
      if (start === snapshot.id || !(error instanceof SetupFailure)) throw error;
      return layerOn(snapshot.id);
    });
    const added = z
      .array(z.string())
      .parse(JSON.parse(await readFile(join(layer.dir, 'added.json'), 'utf8')));
    const installed = added.filter(
      (path) => existsIn(join(layer.dir, 'workspace'), path) && fitsInto(snapshot, path),
    );
    // In the layer's folder, so that they are pruned together.
    const base = join(layer.dir, 'bases', snapshot.id);
    if (!existsSync(base)) {
      await withScratch(scratchOf(services), async (scratch) => {
        await combine(join(scratch, 'base'), snapshot, layer, installed);
        await publish(join(scratch, 'base'), base);
      });
    }
    return { base, home: join(layer.dir, 'home'), installed };
  } finally {
    progress(undefined);
  }
}

function existsIn(dir: string, path: RawPath): boolean {
  return lstatSync(pathIn(dir, path), { throwIfNoEntry: false }) !== undefined;
}

/** The commit's own files win, and what the setup made inside a folder that is gone by now goes with it. */
function fitsInto({ dir }: Snapshot, path: RawPath): boolean {
  const isFolder = (folder: RawPath) =>
    lstatSync(pathIn(dir, folder), { throwIfNoEntry: false })?.isDirectory();
  return foldersAbove(path).every(isFolder) && !existsIn(dir, path);
}

async function combine(
  target: string,
  snapshot: Snapshot,
  layer: { dir: string; start: string },
  installed: RawPath[],
): Promise<void> {
  await mkdir(target);
  // Make and Cargo go by files' times. Over a layer from an earlier commit the sources get the present time, so that
  // a build of that commit is never taken for theirs.
  await execa('cp', [layer.start === snapshot.id ? '-RPp' : '-RP', `${snapshot.dir}/.`, target]);
  for (const path of installed) {
    // Hard links, since neither folder is ever written to.
    const [from, to] = [join(layer.dir, 'workspace'), target].map((dir) => pathIn(dir, path).toString());
    await execa('cp', ['-RPpl', '--', String(from), String(to)]);
  }
}
