import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { Grader, WrittenGrader } from '../../domain/suite/grader.js';
import { podSetting } from '../../domain/suite/sandbox.js';
import type { Entry, FieldPath, LoadContext } from './case-reader.js';
import { commandFiles } from './variant-files.js';

export async function freezeSuiteGraders(context: LoadContext): Promise<void> {
  const { suite, suiteEntry } = context;
  for (const [at, grader] of suite.graders?.entries() ?? []) {
    Object.assign(grader, await freezeGrader(grader, suiteEntry, ['graders', at], context));
  }
}

/** Stores a grader's files. Its paths become relative to the suite, so that moving the whole folder changes nothing. */
export async function freezeGrader(
  written: WrittenGrader,
  entry: Entry,
  field: FieldPath,
  { suite, services, mounts }: LoadContext,
): Promise<Grader> {
  const fromSuite = (path: string): string => `./${relative(suite.folder, entry.resolve(path))}`;
  const words = await commandFiles(written, entry);
  const further = (written.files ?? []).map((path, at) => [['files', at], path] as const);
  const frozen: Grader['frozen'] = {};
  for (const [below, path] of [...words, ...further]) {
    const bytes = await entry.readFile([...field, ...below], path);
    if (bytes) frozen[fromSuite(path)] = await services.blobs.put(bytes);
    // An interpreter holds no answers, and an agent may well use the same one.
    const isInterpreter =
      path === written.command[0] && written.command.length > 1 && /\/bin\/[^/]+$/.test(path);
    if (!isInterpreter) mounts.answer(entry.resolve(path), 'which a grader reads');
  }
  for (const [at, path] of written.mounts?.entries() ?? []) {
    if (!existsSync(entry.resolve(path))) entry.problem([...field, 'mounts', at], `${path} does not exist`);
  }
  if (written.mounts?.length && podSetting(suite.sandbox)) {
    const fix = 'Put them in the image, or name them in "files".';
    entry.problem([...field, 'mounts'], 'sandbox: kubernetes has no mounts', fix);
  }
  const isFile = (word: string): boolean => words.some(([, path]) => path === word);
  return {
    command: written.command.map((word) => (isFile(word) ? fromSuite(word) : word)),
    mounts: written.mounts?.map((path) => (path.startsWith('/') ? path : fromSuite(path))),
    env: written.env,
    timeout: written.timeout,
    frozen,
  };
}
