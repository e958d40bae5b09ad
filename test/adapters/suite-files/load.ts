import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { loadSuite } from '../../../adapters/suite-files/load-suite.js';
import { InputError } from '../../../domain/problems.js';
import { project } from '../../support/project.js';

export const fix = '--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-wrong\n+right\n';
export const caseText = (id = 'one') =>
  `id: ${id}\nrepo: ../repo\nissue: Le café is wrong.\nreference: ./fix.diff\n`;
export const suiteText = 'cases: ./cases\nvariants:\n  - { id: floor, agent: noop }\n';

/** A project with one good suite and case, and `files` over them. */
export async function folderWith(files = {}, env = {}) {
  const good = {
    'suite.yaml': suiteText,
    'cases/one.yaml': caseText(),
    'cases/fix.diff': fix,
    'repo/a.txt': 'wrong\n',
  };
  const folder = await project({ ...good, ...files }, env);
  onTestFinished(() => folder.close());
  return folder;
}

export async function load(folder, options = {}, file = 'suite.yaml') {
  const services = await openServices(folder.env);
  const frozen = await loadSuite(join(folder.dir, file), services, options);
  return { ...frozen, tasks: await Promise.all(frozen.cases.map((entry) => services.runs.case(entry))) };
}

/** What the loader says, with paths as they look from the project. */
export async function refusal(folder, options = {}, file = 'suite.yaml') {
  const error = await load(folder, options, file).then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  return error.message.replaceAll(`${folder.dir}/`, '');
}
