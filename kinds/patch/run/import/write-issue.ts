import { z } from 'zod';
import type { GradeContext } from '../../../../activities/context.js';
import { listOf, oneLine } from '../../../../domain/report/text.js';
import { giveaways } from '../../load/github/giveaways.js';
import { linesOf, parseDiff } from '../../schema/diff.js';
import { isProse } from '../../schema/file-roles.js';
import { readPrompt } from '../prompts.js';
import type { Candidate, LeftOut, MadeCase, Proof } from './job.js';

/** Past this many names, stating them would be dictating the change. */
const mostNeeds = 12;
/** "Fix typo" and "Address review comments" tell an agent nothing. */
const fewestWords = 4;
const longestQuote = 12_000;
const noPull = { host: '', owner: '', repo: '', number: 0 };

const draft = z.object({ issue: z.string().trim().min(1) });

type Written = Pick<MadeCase, 'issue' | 'issueFrom' | 'statesInterface'>;

/** The first text that does not give the fix away: the linked issue, the model's, or the commit's own. */
export async function writeIssue(
  candidate: Candidate,
  proven: Proof,
  model: string | undefined,
  context: GradeContext,
): Promise<Written | LeftOut> {
  const { testCase, message, linked, pull = noPull } = candidate;
  const read = async (blob?: string) => (blob ? (await context.services.blobs.get(blob)).toString() : '');
  const [fix, tests] = await Promise.all([read(testCase.reference), read(testCase.test?.patch)]);
  const sources: [Written['issueFrom'], () => Promise<string | undefined>][] = [
    ['issue', async () => linked],
    ['model', async () => model && askModel(model, { message, tests, symptom: proven.symptom }, context)],
    ['commit', async () => withoutRemedy(message, fix, tests)],
  ];

  let refusal: string | undefined;
  for (const [issueFrom, textOf] of sources) {
    const text = await textOf();
    if (!text || (issueFrom === 'commit' && wordsIn(text) < fewestWords)) continue;
    const [how] = giveaways(text, fix, pull, pull.host);
    const unsaid = proven.needs.filter((need) => !mentions(text, need.text));
    if (how) refusal ??= `Its text gives the fix away: ${oneLine(how, 200)}`;
    else if (unsaid.length > mostNeeds) {
      const names = listOf(
        unsaid.map((need) => need.text),
        5,
      );
      refusal ??= `Its tests need ${unsaid.length} names that neither the issue nor the base holds: ${names}`;
    } else {
      // A name alone does not tell its parameters, so a signature is stated even where the text has the name.
      const stated = proven.needs.filter((need) => unsaid.includes(need) || /^`.*\(/.test(need.statement));
      return { issue: withInterface(text, stated), issueFrom, statesInterface: stated.length > 0 };
    }
  }
  const tooShort = `Its message says too little: "${oneLine(message, 100)}". --model writes an issue from the symptom`;
  return { reason: 'unfair', detail: refusal ?? tooShort };
}

/**
 * A commit's body often tells the symptom and then the remedy. This drops each paragraph after the subject that
 * quotes code which only the fix has. What the tests have too is interface, and stays.
 */
export function withoutRemedy(message: string, fix: string, tests: string): string {
  const files = parseDiff(fix).filter(({ path }) => !isProse(path));
  const added = files.flatMap((file) => linesOf(file, '+')).join('\n');
  const old = files.flatMap(({ patch }) =>
    patch.hunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== '+')),
  );
  const known = `${old.join('\n')}\n${tests}`;
  const tellsRemedy = (paragraph: string) =>
    giveaways(paragraph, fix, noPull, '').length > 0 ||
    [...paragraph.matchAll(/`+([^`\n]{4,})`+/g)].some(
      ([, code = '']) => added.includes(code) && !known.includes(code),
    );
  const [subject, ...body] = message.split('\n\n');
  return [subject, ...body.filter((paragraph) => !tellsRemedy(paragraph))].join('\n\n');
}

function wordsIn(text: string): number {
  const segments = new Intl.Segmenter('en', { granularity: 'word' }).segment(text);
  return [...segments].filter(({ isWordLike }) => isWordLike).length;
}

function mentions(text: string, need: string): boolean {
  return /^\w+$/.test(need) ? text.split(/\W+/).includes(need) : text.includes(need);
}

function withInterface(text: string, needs: Proof['needs']): string {
  if (needs.length === 0) return text;
  const list = needs.map(({ statement }) => `- ${statement}`).join('\n');
  return `${text}\n\nThe change must provide these, exactly as written:\n\n${list}`;
}

/** The model is never shown the fix, so it cannot repeat it. */
async function askModel(
  model: string,
  { message, tests, symptom }: Record<'message' | 'tests' | 'symptom', string>,
  { askJudge }: GradeContext,
): Promise<string | undefined> {
  const parts = {
    commit_message: message.slice(0, longestQuote),
    new_tests: tests.slice(0, longestQuote),
    output_before_the_fix: symptom.slice(-longestQuote),
  };
  const prompt = Object.entries(parts)
    .map(([tag, text]) => `<${tag}>\n${text}\n</${tag}>`)
    .join('\n\n');
  const system = await readPrompt('write-issue');
  return (await askJudge({ model, purpose: 'issue', system, prompt, schema: draft }))?.issue;
}
