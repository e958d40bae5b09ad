/** Answers ahead of time what the dashboard would ask a server about one run. */
import pMap from 'p-map';
import type { Services } from '../../../adapters/services.js';
import { storeConcurrency } from '../../../adapters/store/records.js';
import { sideName, weigh } from '../../../domain/report/comparison.js';
import { failuresOf } from '../../../domain/report/failures.js';
import { buildReport, type Report, type ReportView } from '../../../domain/report/report.js';
import { onScore } from '../../../domain/report/score-comparison.js';
import { scoreNamesIn } from '../../../domain/report/scores.js';
import { labelsOf, type Selection, selectWhere } from '../../../domain/report/selection.js';
import type { TraceEvent } from '../../../domain/trace/events.js';
import { type Question, questions } from '../../render/dashboard/questions.js';
import { readAttempt } from '../attempt.js';
import { explanationsOf } from '../read-explanation.js';

/** Pairs of variants times labels' values can be very many, so those past this much JSON are left out. */
const mostCharacters = 30_000_000;
/** A label with more values than this is more likely an id than a way to slice. */
const mostValues = 20;

type Answered = [question: string, answer: unknown];

export interface Overview {
  report: Report;
  answers: Record<string, unknown>;
  warnings: string[];
}

const answered = <Answer>(question: Question<Answer>, answer: NoInfer<Answer>): Answered => [
  question,
  answer,
];

/** The report, failures and comparisons: of the whole view, then under each single filter. */
export async function overviewOf(services: Services, whole: Selection, view: ReportView): Promise<Overview> {
  const { id: runId, suite } = whole.run;
  const ending = await services.runs.ending(runId);
  const report = buildReport(whole.run, whole.results, { ...view, ending, unfinished: whole.unfinished });
  const filters = labelsOf(selectWhere(whole, report.where).run)
    .filter(
      ({ name, values }) =>
        view.by?.includes(name) || (values.length <= mostValues && !Object.hasOwn(report.where, name)),
    )
    .flatMap(({ name, values }) => values.map((value) => ({ [name]: value })));

  function* under(filter: Record<string, string>): Generator<Answered> {
    const asked = Object.entries(filter).map((entry) => entry.join('='));
    const where = { ...report.where, ...filter };
    const selection = selectWhere(whole, where);
    const narrowed =
      asked.length === 0
        ? report
        : buildReport(whole.run, whole.results, {
            where,
            analyses: false,
            ending,
            unfinished: whole.unfinished,
          });
    yield answered(questions.report(runId, asked), narrowed);
    yield answered(questions.failures(runId, asked), failuresOf(selection));
    const sides = suite.variants.map(({ id: variant }) => ({ ...selection, runId, variant }));
    for (const baseline of sides) {
      for (const candidate of sides.filter((side) => side !== baseline)) {
        const question = (score?: string) =>
          questions.comparison(sideName(baseline), sideName(candidate), asked, score);
        const weighed = weigh(baseline, candidate);
        yield answered(question(), weighed.comparison);
        for (const score of scoreNamesIn(selection.results))
          yield answered(question(score), onScore(weighed, score));
      }
    }
  }

  const answers: Overview['answers'] = {};
  // They speak of all the run's cases, which an export of only some must not show.
  if (Object.keys(report.where).length === 0)
    answers[questions.explanations(runId)] = { items: await explanationsOf(services, runId) };
  let size = 0;
  for (const filter of [{}, ...filters]) {
    for (const [question, answer] of under(filter)) {
      if (size > mostCharacters) {
        return {
          report,
          answers,
          warnings: [`Run ${runId} is large: some filters or comparisons were left out.`],
        };
      }
      answers[question] = answer;
      size += JSON.stringify(answer).length;
    }
  }
  return { report, answers, warnings: [] };
}

/** Hands each attempt's detail and trace to `keep`, which says what to remember of it. */
export async function tracesOf<Kept>(
  services: Services,
  { run, results }: Selection,
  keep: (question: string, answer: unknown) => Kept | Promise<Kept>,
): Promise<Record<string, Kept>> {
  const kept: Record<string, Kept> = {};
  const read = async ({ case: id, variant, attempt }: Selection['results'][number]) => {
    const ref = { runId: run.id, case: id, variant, attempt };
    const items = (await services.runs.trace(ref)).map(withoutRawReply);
    const detail = answered(questions.attempt(ref), await readAttempt(services, ref));
    const trace = answered(questions.trace(ref), { items, total: items.length, next: null });
    for (const [question, answer] of [detail, trace]) kept[question] = await keep(question, answer);
  };
  await pMap(results, read, { concurrency: storeConcurrency });
  return kept;
}

/** It repeats the text, and no view shows it. */
function withoutRawReply(event: TraceEvent): TraceEvent {
  return event.type === 'model_call' ? { ...event, message: undefined } : event;
}
