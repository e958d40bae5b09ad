import { withTimeLimit } from '../../../../adapters/programs/time-limit.js';
import type { Sandbox } from '../../../../adapters/sandbox/sandbox.js';
import type { Submission } from './submission.js';

/** For a command that finds its Python in a way that cannot be followed, as tox does. */
const pythonRunners = ['pytest', '_pytest', 'pluggy', 'iniconfig', 'py', 'unittest', 'nose', 'tox'];

const longestProbeMs = 120_000;

/**
 * Prints each name on stdin that is a module from outside the project, or that the runners look for
 * and do without, as the standard library does with `org` and `msvcrt`. It starts with -S so that it
 * sees the imports of start-up too.
 */
const probe = `
import sys
wanted = set()
class Watcher:
    def find_spec(self, name, path=None, target=None): wanted.add(name)
    def invalidate_caches(self): pass
names = sys.stdin.read().split()
sys.meta_path.append(Watcher())
import importlib.util, os, site
site.main()
project = os.getcwd() + os.sep
library = os.path.dirname(os.path.abspath(os.__file__)) + os.sep
def is_own(path):
    full = os.path.abspath(path) + os.sep
    return full.startswith(project) and not full.startswith(library) and "site-packages" not in path
sys.path[:] = [path for path in sys.path if not is_own(path)]
for runner in ("import unittest, doctest, pdb, subprocess, xml.etree.ElementTree",
               "import _pytest.config; _pytest.config.get_config().pluginmanager.load_setuptools_entrypoints('pytest11')"):
    try: exec(runner)
    except BaseException: pass
sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, Watcher)]
for name in names:
    try: spec = importlib.util.find_spec(name)
    except Exception: spec = None
    places = spec and (list(spec.submodule_search_locations or []) or [spec.origin if spec.has_location else os.sep])
    if (not is_own(places[0]) if places else name in wanted): print("\\nimportable " + name)
`;

/**
 * The Pythons that a command may use, as words for the shell, which expands `~` and variables in them. uv, Poetry and
 * others run the project's `.venv` without naming it.
 */
export function pythonsOf(command: string): string[] {
  const words = command.replace(/\$\{(\w+)\}/g, '$$$1').replace(/["']/g, '');
  const named = words.match(/[\w./~$-]*\bpython[\d.]*(?=\s|$)/g) ?? [];
  const folders = words.match(/[\w./~$-]*\bbin(?=\/\w|:)/g) ?? [];
  return [
    ...new Set(['python', 'python3', '.venv/bin/python', ...named, ...folders.map((bin) => `${bin}/python`)]),
  ];
}

/** Asks each Python that the test command may use. The workspace must not hold the patch yet. */
export async function importable(
  names: string[],
  command: string,
  sandbox: Sandbox,
  { testCase, context }: Submission,
): Promise<string[]> {
  const script = `cat > "$TMPDIR/names"
    for python in ${pythonsOf(command).join(' ')}; do "$python" -BSc "$1" < "$TMPDIR/names"; done`;
  const { stdout } = await withTimeLimit(longestProbeMs, context.signal, (signal) =>
    sandbox.exec({
      argv: ['sh', '-c', script, 'sh', probe],
      stdin: names.join('\n'),
      env: testCase.environment.env,
      signal,
    }),
  );
  context.signal.throwIfAborted();
  return [...pythonRunners, ...[...stdout.matchAll(/^importable (\w+)$/gm)].map(([, name = '']) => name)];
}
