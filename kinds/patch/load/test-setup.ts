import { existsSync } from 'node:fs';
import type { Entry, FieldPath, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { containerSetting, podSetting } from '../../../domain/suite/sandbox.js';
import type { PatchCase } from '../schema/case.js';
import { platformOf } from './datasets/row.js';
import type { Draft } from './draft.js';
import { repositoryOf } from './sources.js';

/** A case's own settings, over its repository's, over its dataset's. The hidden tests' blob is left to the caller. */
export function testSetupOf(
  draft: Draft,
  context: LoadContext,
): Pick<PatchCase, 'test' | 'environment' | 'unrunnable'> {
  const { entry, written, row } = draft;
  const repository = repositoryOf(draft, context);
  const image = (written.image ?? repository?.image)?.replaceAll('{id}', written.id.toLowerCase());
  const runsImages = containerSetting(context.suite.sandbox) !== undefined;
  const diffs = { reference: draft.reference?.files ?? [], hidden: draft.hidden?.files ?? [] };
  const official = !image && runsImages ? row?.harness(diffs) : undefined;
  const {
    command = official?.command,
    mounts: _,
    env,
    patch: __,
    ...rest
  } = { ...repository?.test, ...written.test };
  const mounts = written.test?.mounts
    ? mountsIn(entry, ['test', 'mounts'], written.test.mounts, context)
    : mountsIn(
        context.suiteEntry,
        ['repos', written.repo, 'test', 'mounts'],
        repository?.test?.mounts ?? [],
        context,
      );
  const setup = written.setup ?? repository?.setup;
  const environment = {
    image: official?.image ?? image,
    platform: platformOf(official?.image),
    mounts,
    env: { ...official?.env, ...repository?.test?.env, ...env },
    setup: typeof setup === 'string' ? { command: setup, env: [] } : setup,
  };
  if (image && !runsImages && !podSetting(context.suite.sandbox)) {
    context.caveat(
      'Cases name an image, which only a container sandbox runs. Set sandbox to docker or podman.',
    );
  }
  if (row && image && /(?:^|\/)mswebench\//.test(image)) {
    const message = `${image} would show the agent the fix, in /home/fix.patch`;
    context.suiteEntry.problem(
      ['repos', written.repo, 'image'],
      message,
      'Build an image without it, or use setup.',
    );
  }
  if (!written.test) return { environment };
  if (command !== undefined) return { environment, test: { command, ...rest } };
  const setting = `repos.${written.repo}.test.command`;
  if (official?.obstacle) return { environment, unrunnable: `${official.obstacle}. Set ${setting}` };
  if (row)
    context.caveat(`The tests of ${written.repo} are not run: set ${setting}, or a container sandbox.`);
  else entry.problem(['test', 'command'], 'is missing', 'Say how to run the tests, as in: npm test');
  return { environment };
}

function mountsIn(entry: Entry, field: FieldPath, paths: string[], { mounts }: LoadContext): string[] {
  return paths.map((path, at) => {
    const mount = entry.resolve(path);
    if (!existsSync(mount)) entry.problem([...field, at], `${path} does not exist`);
    mounts.mount(entry, [...field, at], mount);
    return mount;
  });
}
