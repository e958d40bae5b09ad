import { z } from 'zod';
import { jsonOf } from '../../../../../domain/json.js';
import { printable } from '../../../../../domain/report/text.js';
import { endings, type TestResult } from './test-result.js';

const assertion = z.object({
  ancestorTitles: z.array(z.string()),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string()).nullish(),
});

const report = z.object({
  testResults: z.array(z.object({ name: z.string(), assertionResults: z.array(assertion) })),
});

/** The report of `jest --json`, which `vitest --reporter=json` writes too. Undefined for any other text. */
export function readJestJson(text: string): TestResult[] | undefined {
  if (!/^\s*\{\s*"num\w+Test/.test(text)) return undefined;
  return report.safeParse(jsonOf(text)).data?.testResults.flatMap(({ name, assertionResults }) =>
    assertionResults.map(({ ancestorTitles, title, status, failureMessages }): TestResult => {
      // Older versions of Vitest give the file as a group with no title.
      const titles = [...ancestorTitles.filter(Boolean), title];
      return {
        names: endings([name, ...titles], ' > '),
        status: status === 'passed' || status === 'failed' ? status : 'skipped',
        title: titles.join(' '),
        message: failureMessages?.[0] && printable(failureMessages[0]).slice(0, 2000),
      };
    }),
  );
}
