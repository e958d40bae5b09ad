/** New files that a test runner would load in place of a module of its own. */
import type { HiddenTests } from '../../schema/case.js';
import type { FileDiff } from '../../schema/diff.js';

/** Java and Ruby put the project's code before its libraries, so these would stand in for the runner's. */
const runnerPackages =
  /(?:^|\/)(?:org\/(?:junit|testng|opentest4j|assertj|hamcrest)\/|META-INF\/services\/org\.(?:junit|testng)\.|lib\/(?:minitest|rspec|test\/unit)(?:\.rb$|\/))/;

const pythonModule = /^(?:(.*?)\/)??(\w+)(?:\/__init__)?(?:\.py|(?:\.[\w-]+)?\.so)$/;
const link = /^(?:(.*)\/)?(\w+)$/;

export interface Project {
  test: HiddenTests;
  env: Record<string, string>;
  /** The hidden tests and the runner's scripts. Python looks for modules beside each. */
  entryPoints: readonly string[];
  isPackage(folder: string): Promise<boolean>;
  /** Those of the names that the tests' environment can import, or that the runner tries to. */
  importable(names: string[]): Promise<string[]>;
}

export async function shadowingFiles(patch: readonly FileDiff[], project: Project): Promise<string[]> {
  const added = patch.filter(({ path, oldPath, deleted }) => !deleted && oldPath !== path);
  const roots = await importRoots(project);
  const modules = added.flatMap(({ path, patch: { newMode } }) => {
    const [, folder = '', name] =
      pythonModule.exec(path) ?? (newMode === '120000' ? link.exec(path) : null) ?? [];
    return name && roots.has(folder) ? [{ path, name }] : [];
  });
  const names = [...new Set(modules.map(({ name }) => name))];
  const taken = new Set(names.length > 0 ? await project.importable(names) : []);
  return [
    ...modules.filter(({ name }) => taken.has(name)),
    ...added.filter(({ path }) => runnerPackages.test(path)),
  ].map(({ path }) => path);
}

/** The folders that may come first on Python's path: the top, and those that the command or PYTHONPATH names. */
async function importRoots({ test, env, entryPoints, isPackage }: Project): Promise<Set<string>> {
  const named = `${test.command} ${env.PYTHONPATH ?? ''}`
    .split(/[\s=:;&|()'"]+/)
    .map((word) => word.replace(/^(?:\.|\$\{?PWD\}?|\/workspace)?\/|\/$/g, ''));
  const beside = entryPoints.map((path) => path.replace(/\/?[^/]*$/, ''));
  const roots = new Set(['']);
  for (const folder of new Set([...named, ...beside])) {
    if (!(await isPackage(folder))) roots.add(folder);
  }
  return roots;
}
