import type { CaseFormat } from '../../../adapters/suite-files/case-reader.js';
import type { PatchCase } from '../schema/case.js';
import type { Draft } from './draft.js';
import { withPullCases } from './github/pull-cases.js';
import { readDraft } from './read-draft.js';
import { writtenPatchCase } from './written-case.js';

const writtenFormat: CaseFormat<PatchCase> = {
  identifyingKeys: [
    'repo',
    'base',
    'issue',
    'reference',
    'test',
    'instance_id',
    'base_commit',
    'problem_statement',
    'test_patch',
    'resolved_issues',
    'f2p_tests',
  ],
  written: writtenPatchCase,
  reader(context) {
    const drafts: Draft[] = [];
    return {
      /** Gives only what choosing a case takes. The rest waits for `finish`. */
      async read(entry) {
        const draft = await readDraft(entry, context);
        if (!draft) return undefined;
        if (draft.written.issue === '') {
          if (context.selects(draft.written.id))
            context.caveat('Rows with no issue to give an agent are left out.');
          return undefined;
        }
        drafts.push(draft);
        const { id, labels, issue } = draft.written;
        return { kind: 'patch', id, labels, issue, snapshot: '', environment: { mounts: [], env: {} } };
      },
      async finish(cases) {
        if (context.suite.rubric && !context.suite.judge)
          context.suiteEntry.problem(
            ['rubric'],
            'the suite has no judge',
            'Name one of its models in "judge"',
          );
        const { freezeCases } = await import('./freeze.js');
        const byId = new Map(drafts.map((draft) => [draft.written.id, draft]));
        return freezeCases(
          cases.flatMap(({ id }) => byId.get(id) ?? []),
          drafts,
          context,
        );
      },
    };
  },
};

export const patchFormat = withPullCases(writtenFormat);
