/**
 * The tests and what runs them belong to the case. An agent's changes to either are set aside before
 * grading, so that it passes only by changing the code under test.
 */
import picomatch from 'picomatch';
import type { HiddenTests } from '../../schema/case.js';
import { type FileDiff, linesOf, touchedPaths } from '../../schema/diff.js';
import { isNamedAsTest, isProse, isSurelyTest, isTestFile, testFolderOf } from '../../schema/file-roles.js';

const runnerFiles = [
  '**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,setup.cfg,pyproject.toml,noxfile.py}',
  '**/{sitecustomize,usercustomize}{.py,/**}',
  '**/{*.pth,*.pyc,*.dist-info/**,*.egg-info/**}',
  '**/{jest,vitest,vite,babel,ava,karma,playwright,node}.{config,conf,setup,workspace}.*',
  '**/{.mocharc*,.babelrc*,.taprc,.npmrc,.yarnrc*,bunfig.toml,node_modules/**}',
  '**/{go.mod,go.sum,go.work,vendor/modules.txt,.cargo/**,.mvn/**,.rspec,phpunit.xml*,junit-platform.properties}',
  '{Makefile,makefile,GNUmakefile,justfile,Rakefile,.env}',
];

/** Keys of package.json that choose or configure the runner. The rest of the file is the agent's to change. */
const runnerKeys = ['scripts', 'config', 'jest', 'mocha', 'ava', 'tap', 'babel', 'c8', 'nyc'];

/** A line about running tests, in a file that holds other settings too. */
const runnerSetting = /pytest|addopts|^\s*replace\b|\s=>\s|^[\s"]*(?:pre|post)?(?:test|check)[\w:-]*"?\s*:/;

export interface Diffs {
  test: HiddenTests;
  /** The patch's new files that the runner would load in place of its own modules. */
  shadows: readonly string[];
  /** The repository's own scripts that the command runs. */
  scripts: readonly string[];
  /** What the case's `setup` put in the workspace, which may be the runner itself. A prediction can change it. */
  installed?: readonly string[];
  hidden: readonly FileDiff[];
  reference: readonly FileDiff[];
  agent: readonly FileDiff[];
}

export interface Protection {
  /** The agent's changes here do not count. */
  isSetAside(path: string): boolean;
  /** A test that the reference changes along with its fix. Every patch is run against that version. */
  isReferenceTest(path: string): boolean;
  /** The case lets the agent's changes here count, tests and all. */
  isKept(path: string): boolean;
  /** Whether the agent may change how this package.json runs tests. */
  freesManifest(path: string): boolean;
}

export function protectionOf({
  test,
  shadows,
  scripts,
  installed = [],
  hidden,
  reference,
  agent,
}: Diffs): Protection {
  const hiddenPaths = touchedPaths(hidden);
  const testFolders = hiddenPaths.flatMap((path) => testFolderOf(path) ?? []);
  const isBesideHidden = (path: string) => testFolders.some((folder) => path.startsWith(folder));
  // A folder called test may hold code that ships, as django's does. Hidden tests show which hold tests.
  const isTest = (path: string) =>
    hidden.length === 0 ? isTestFile(path) : isNamedAsTest(path) || isBesideHidden(path);
  const saysKeep = picomatch(test.keep ?? [], { dot: true });
  const inReference = touchedPaths(reference);
  // Only files that are certainly tests count here, because these are copied under every patch, and a part of the
  // fix among them would make every patch pass.
  const itsTests = inReference.filter(
    (path) => (isSurelyTest(path) || isBesideHidden(path)) && !saysKeep(path),
  );
  const referenceTests = inReference.some((path) => !itsTests.includes(path) && !isProse(path))
    ? itsTests
    : [];
  const owned = [...hiddenPaths, ...referenceTests];
  const ofRunner = new Set([...scripts, ...shadows]);
  const isRunnerFile = picomatch([...runnerFiles, ...(test.protect ?? [])], { dot: true });
  // The agent may change a file's runner settings only if the reference changes runner settings there too, and not
  // just a version number.
  const isPartOfFix = (path: string) =>
    inReference.includes(path) &&
    !(isRunnerFile(path) && setsRunner(agent, path) && !setsRunner(reference, path));
  return {
    isKept: (path) => saysKeep(path),
    freesManifest: (path) => saysKeep(path) || setsRunner(reference, path),
    isReferenceTest: (path) => referenceTests.includes(path),
    isSetAside(path) {
      if (owned.some((other) => isWithin(path, other) || isWithin(other, path))) return true;
      if (saysKeep(path) || isPartOfFix(path)) return false;
      const isInstalled = installed.some((other) => isWithin(path, other));
      return isTest(path) || isRunnerFile(path) || ofRunner.has(path) || isInstalled;
    },
  };
}

function setsRunner(diff: readonly FileDiff[], path: string): boolean {
  const lines = diff.flatMap((file) =>
    file.path === path ? [...linesOf(file, '+'), ...linesOf(file, '-')] : [],
  );
  return lines.some((line) => runnerSetting.test(line));
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export function isManifest(path: string): boolean {
  return /(?:^|\/)package\.json$/.test(path);
}

/** The agent's package.json with the base's runner settings. Undefined when it left those alone, or is not JSON. */
export function withBaseRunnerKeys(changed: string, base = '{}'): string | undefined {
  try {
    const [ours, theirs] = [base, changed].map((text) => JSON.parse(text.trim()));
    if (runnerKeys.every((key) => JSON.stringify(ours[key]) === JSON.stringify(theirs[key])))
      return undefined;
    return JSON.stringify(
      { ...theirs, ...Object.fromEntries(runnerKeys.map((key) => [key, ours[key]])) },
      null,
      2,
    );
  } catch {
    return undefined;
  }
}
