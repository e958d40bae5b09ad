/**
 * The tests and what runs them belong to the case. An agent's changes to either are set aside before
 * grading, so that it passes only by changing the code under test.
 */
import picomatch from 'picomatch';
import type { HiddenTests } from './case.js';
import { type FileDiff, linesOf, touchedPaths } from './diff.js';
import { isNamedAsTest, isTestFile, testFolderOf } from './file-roles.js';
import { programsIn } from './test-command.js';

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

const pythonRunners = ['pytest', '_pytest', 'pluggy', 'py', 'unittest', 'nose', 'tox'];

export interface Diffs {
  test: HiddenTests;
  issue: string;
  hidden: readonly FileDiff[];
  reference: readonly FileDiff[];
  agent: readonly FileDiff[];
}

export interface Protection {
  /** The agent's changes here do not count. */
  isSetAside(path: string): boolean;
  /** A test that the reference changes along with its fix. Every patch is run against that version. */
  isReferenceTest(path: string): boolean;
  /** The agent's changes here count in full, since the fix itself lies here or the case says so. */
  isKept(path: string): boolean;
}

export function protectionOf({ test, issue, hidden, reference, agent }: Diffs): Protection {
  const hiddenPaths = touchedPaths(hidden);
  const testFolders = hiddenPaths.flatMap((path) => testFolderOf(path) ?? []);
  // A folder called test may hold code that ships, as django's does. Hidden tests show which hold tests.
  const isTest = (path: string) =>
    hidden.length === 0
      ? isTestFile(path)
      : isNamedAsTest(path) || testFolders.some((folder) => path.startsWith(folder));
  const saysKeep = picomatch(test.keep ?? [], { dot: true });
  const inReference = touchedPaths(reference);
  const referenceTests = inReference.every(isTest)
    ? []
    : inReference.filter((path) => isTest(path) && !saysKeep(path));
  const isKept = (path: string) => inReference.includes(path) || saysKeep(path);
  const owned = [...hiddenPaths, ...referenceTests];
  const programs = programsIn(test.command);
  const shadows = shadowingModules(agent, issue);
  const isRunnerFile = picomatch([...runnerFiles, ...(test.protect ?? [])], { dot: true });
  return {
    isKept,
    isReferenceTest: (path) => referenceTests.includes(path),
    isSetAside(path) {
      if (owned.some((other) => isWithin(path, other) || isWithin(other, path))) return true;
      return (
        !isKept(path) &&
        (isTest(path) || isRunnerFile(path) || programs.includes(path) || shadows.includes(path))
      );
    },
  };
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

/**
 * `python -m` looks in the working folder first, so a new module there replaces any that the runner
 * imports. One that neither the issue nor the rest of the patch mentions can have no other use.
 */
function shadowingModules(agent: readonly FileDiff[], issue: string): string[] {
  const isMentioned = (name: string, by: FileDiff) => linesOf(by, '+').some((line) => line.includes(name));
  return agent.flatMap((file) => {
    const name = /^(\w+)(?:\.py|\/__(?:init|main)__\.py)$/.exec(file.path)?.[1];
    if (name === undefined || file.oldPath === file.path) return [];
    const isUsed = issue.includes(name) || agent.some((other) => other !== file && isMentioned(name, other));
    return isUsed && !pythonRunners.includes(name) ? [] : [file.path];
  });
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
