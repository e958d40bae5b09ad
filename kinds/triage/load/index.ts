import type { CaseFormat } from '../../../adapters/suite-files/case-reader.js';
import { type TriageCase, writtenCard } from '../schema/case.js';
import { promptOptionsOf } from '../schema/settings.js';
import { reportTime } from '../schema/threads.js';
import { triageCaveats } from './caveats.js';
import { freezeWorld } from './freeze-world.js';
import { readCard } from './read-card.js';

export const triageFormat: CaseFormat<TriageCase> = {
  identifyingKeys: ['report', 'expected_verdict', 'expected_evidence', 'resolution', 'reported_at'],
  written: writtenCard,
  defaults: { attempts: 3, extraAttempts: 2 },
  reader(context) {
    const files: string[] = [];
    return {
      async read(entry) {
        files.push(entry.file);
        return readCard(entry, context);
      },
      async finish(cards) {
        const { suite, suiteEntry } = context;
        for (const [at, variant] of suite.variants.entries()) {
          if (variant.protocol === 'text') {
            const message = 'text can only run shell commands, and triage cards have no shell';
            suiteEntry.problem(['variants', at, 'protocol'], message, 'Use a model with tool calling');
          }
          if (suite.threads || !promptOptionsOf(variant).precedents) continue;
          const fix = 'Add "threads: { path: ... }" to the suite';
          suiteEntry.problem(
            ['variants', at, 'triage', 'precedents'],
            'there are no past threads to show',
            fix,
          );
        }
        if (suite.threads)
          context.mounts.answer(suiteEntry.resolve(suite.threads.path), 'which says how reports ended');
        const threads = await freezeWorld(context, files);
        const dated = cards.map((card) => ({ ...card, reportedAt: reportTime(card, threads) }));
        for (const text of triageCaveats(dated, suite)) context.caveat(text);
        return dated;
      },
    };
  },
};
