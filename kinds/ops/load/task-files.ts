/** Checks and freezes the files that a task names. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, parse, relative, resolve } from 'node:path';
import { isInside } from '../../../adapters/paths.js';
import type { Entry, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { showsNeedOfNode } from '../../../domain/cluster/node-need.js';
import type { OpsCase, ScriptRole } from '../schema/case.js';
import { expand } from '../schema/variables.js';
import { type Freezer, tooLarge } from './freezer.js';
import { type Reach, reachOf } from './reach.js';
import type { WrittenTask } from './written-task.js';

interface Reading extends Pick<LoadContext, 'suite' | 'suiteEntry' | 'services' | 'mounts'> {
  entry: Entry;
  task: WrittenTask;
  freezer: Freezer;
}

export async function readTaskFiles(reading: Reading): Promise<Partial<OpsCase>> {
  return {
    steps: await readSteps(reading),
    skills: await readSkills(reading),
    clis: await readClis(reading),
    ...(await readScripts(reading)),
  };
}

function readSteps({ entry, task }: Reading): Promise<OpsCase['steps']> {
  const steps = task.script.map(async ({ prompt = '', promptFile, args }, at) => {
    const field = ['script', at, 'promptFile'];
    const text = promptFile ? await entry.readText(field, promptFile) : prompt;
    if (text?.trim() === '') entry.problem(field, `${promptFile} is empty`);
    return { prompt: text?.replaceAll('\r\n', '\n') ?? '', args };
  });
  return Promise.all(steps);
}

/** Below the suite's folder for such files, if it has one, and else below the task's own. */
function locate(written: string, dir: string | undefined, { entry, suiteEntry, services }: Reading): string {
  const path = expand(written, services.env);
  return dir === undefined || path.startsWith('~')
    ? entry.resolve(path)
    : resolve(suiteEntry.resolve(dir), path);
}

function readSkills(reading: Reading): Promise<OpsCase['skills']> {
  const skills = reading.task.skills.map(async (written, at) => {
    const file = locate(written, reading.suite.skillsDir, reading);
    const text = (await reading.entry.readText(['skills', at], file)) ?? '';
    const name = basename(file) === 'SKILL.md' ? basename(dirname(file)) : parse(file).name;
    return { name, text: text.replaceAll('\r\n', '\n') };
  });
  return Promise.all(skills);
}

async function readClis(reading: Reading): Promise<OpsCase['clis']> {
  const { entry, task, suite, suiteEntry, freezer } = reading;
  const clis: OpsCase['clis'] = [];
  for (const [at, { name, path }] of task.clis.entries()) {
    const file = locate(path, suite.clisDir, reading);
    if (!(await entry.readFile(['clis', at, 'path'], file))) continue;
    // A CLI may need its neighbours, but must not bring the verifier into the agent's sight.
    const dir = suite.clisDir && suiteEntry.resolve(suite.clisDir);
    const whole =
      dir && isInside(file, dir) && !isInside(entry.file, dir) && (await freezer.freeze(dir, [dir]));
    const folder = whole || (await freezer.freeze(dirname(file), [file]));
    if (folder) clis.push({ name, folder, path: whole ? relative(dir, file) : basename(file) });
  }
  return clis;
}

async function readScripts({ entry, task, freezer, mounts }: Reading): Promise<Partial<OpsCase>> {
  const home = dirname(entry.file);
  const solution =
    task.solution ?? ['solution.sh', 'solution.ps1'].find((name) => existsSync(join(home, name)));
  const scripts: OpsCase['scripts'] = {};
  for (const role of ['setup', 'verifier', 'cleanup', 'solution'] as const) {
    const written = role === 'solution' ? solution : task[role];
    const bytes = written && (await entry.readFile([role], written));
    if (!written || !bytes) continue;
    if (/^(fffe|feff)/.test(bytes.toString('hex', 0, 2)) && !written.endsWith('.ps1')) {
      entry.problem([role], `${written} is not UTF-8 text`, 'Save it as UTF-8');
    }
    mounts.answer(entry.resolve(written), `a task's ${role}`);
    scripts[role] = relative(home, entry.resolve(written));
  }
  const reach = (...roles: ScriptRole[]): Promise<Reach> =>
    reachOf(
      roles.flatMap((role) => scripts[role] ?? []),
      home,
    );
  const { code, neighbours } = await reach('setup', 'verifier', 'cleanup', 'solution');
  const paths = [home, ...neighbours];
  let root = home;
  while (!paths.every((path) => isInside(path, root))) root = dirname(root);
  const folder = await freezer.freeze(root, paths);
  if (!folder) entry.problem([], `the task's folder ${tooLarge}`);
  return {
    scripts,
    files: folder ? { folder, path: relative(root, home) } : undefined,
    node: task.node ?? (showsNeedOfNode((await reach('setup', 'verifier')).code) || undefined),
    neighbours: (await reach('verifier', 'solution')).neighbours.map((path) => relative(home, path)),
    usesJq: /\bjq\b/.test(code),
  };
}
