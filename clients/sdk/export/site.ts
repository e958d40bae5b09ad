import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { sha256 } from '../../../adapters/store/keys.js';
import { InputError } from '../../../domain/problems.js';
import { standalonePage } from '../../render/dashboard/page.js';
import { questions } from '../../render/dashboard/questions.js';
import type { Exported, ExportSource } from './exporter.js';
import { overviewOf, tracesOf } from './snapshot.js';

const dataFolder = 'retrial-data';

/** A folder for any static host: the page with the leaderboard in it, and a file for each further answer. */
export async function site({
  services,
  run,
  results,
  unfinished,
  out = 'site',
  traces,
  variant,
  attempt,
}: ExportSource): Promise<Exported> {
  if (variant !== undefined || attempt !== undefined) {
    throw new InputError('A site shows the whole run: leave out --variant and --attempt.');
  }
  const folder = resolve(out);
  await refuseToOverwrite(folder);
  const { report, answers, warnings } = await overviewOf(services, { run, results, unfinished }, {});
  // An earlier export's traces must not be published with one that asked for none.
  await rm(join(folder, dataFolder), { recursive: true, force: true });
  await mkdir(join(folder, dataFolder), { recursive: true });
  const save = async (question: string, answer: unknown) => {
    const file = `${dataFolder}/${sha256(question).slice(0, 20)}.json`;
    await writeFile(join(folder, file), JSON.stringify(answer));
    return file;
  };
  const first = questions.report(run.id);
  const files = traces ? await tracesOf(services, { run, results }, save) : {};
  for (const [question, answer] of Object.entries(answers)) {
    if (question !== first) files[question] = await save(question, answer);
  }
  await writeFile(join(folder, '.nojekyll'), '');
  await writeFile(
    join(folder, 'index.html'),
    await standalonePage({ runId: run.id, answers: { [first]: report }, files }, report),
  );
  return { text: folder, warnings };
}

async function refuseToOverwrite(folder: string): Promise<void> {
  const names = await (existsSync(folder) ? readdir(folder) : Promise.resolve<string[]>([])).catch(
    (error: Error) => {
      throw new InputError(`--out must name a folder: ${error.message}`);
    },
  );
  if (!names.includes('index.html') || names.includes(dataFolder)) return;
  throw new InputError(
    `${folder} has an index.html that Retrial did not write. Choose another folder with --out.`,
  );
}
