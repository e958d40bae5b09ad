/** Patch cases that name only a pull request, and are imported from GitHub when first used. */
import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { keyPart } from '../../../../adapters/store/keys.js';
import { readRecord } from '../../../../adapters/store/records.js';
import type {
  CaseFormat,
  CaseReader,
  Entry,
  LoadContext,
} from '../../../../adapters/suite-files/case-reader.js';
import type { Case } from '../../../../domain/kinds.js';
import { InputError } from '../../../../domain/problems.js';
import { caseFields } from '../../../../domain/suite/fields.js';
import { type ImportedPull, importedPull } from './imported-pull.js';
import { parseReference, referenceHelp, referenceName } from './reference.js';

const pullCase = z.strictObject({
  ...caseFields,
  github: z
    .string()
    .refine(parseReference, referenceHelp)
    .transform((text) => parseReference(text) ?? z.NEVER)
    .describe('A pull request, as OWNER/REPO#NUMBER'),
  issueNumber: z.int().positive().optional().describe('The issue to use, where the pull request links none'),
});

type PullCase = z.infer<typeof pullCase>;

export function withPullCases(patch: CaseFormat): CaseFormat {
  return {
    ...patch,
    identifyingKeys: [...patch.identifyingKeys, 'github'],
    written: z.union([patch.written, pullCase]),
    reader(context) {
      const reader = patch.reader(context);
      return {
        read: (entry) => ('github' in entry.value ? readPull(entry, reader, context) : reader.read(entry)),
        finish: reader.finish?.bind(reader),
      };
    },
  };
}

async function readPull(entry: Entry, reader: CaseReader, context: LoadContext): Promise<Case | undefined> {
  const written = entry.parse(pullCase);
  if (!written || !context.selects(written.id)) return undefined;
  const pull = await importOnce(written, context).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    for (const { message, fix } of error.problems) entry.problem(['github'], message, fix);
  });
  if (!pull) return undefined;
  for (const warning of pull.warnings) context.caveat(`${written.id}: ${warning}`);
  const reference = join(context.services.cacheDir, `${randomUUID()}.diff`);
  await mkdir(context.services.cacheDir, { recursive: true });
  await writeFile(reference, pull.diff, 'base64');
  const { repo, base, issue } = pull;
  const labels = { ...pull.labels, ...written.labels };
  return reader
    .read(entry.with({ id: written.id, labels, repo, base, issue, reference }))
    .finally(() => rm(reference));
}

/** An open pull request changes. Keeping the first import keeps later runs comparable. */
async function importOnce(
  { id, github, issueNumber }: PullCase,
  context: LoadContext,
): Promise<ImportedPull | undefined> {
  const { store, env } = context.services;
  const name = [referenceName(github), issueNumber, env.GITHUB_API_URL].filter(Boolean).join(' ');
  const key = `imports/github/${keyPart(name)}.json`;
  const kept = await readRecord(store, key, importedPull);
  if (kept) return kept;
  const { importPull } = await import('./import-pull.js');
  const pull = await importPull(github, { env, issue: issueNumber, progress: context.progress });
  if (pull) await store.putIfAbsent(key, JSON.stringify(pull));
  else context.caveat(`${id} is left out: ${referenceName(github)} links no issue. Give its issueNumber.`);
  return pull;
}
