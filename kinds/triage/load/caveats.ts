import { listOf, plural } from '../../../domain/report/text.js';
import { judgesOf, type Suite } from '../../../domain/suite/suite.js';
import { modelNamesOf } from '../../../domain/suite/variant-models.js';
import { twinOf } from '../report/measure.js';
import { hasMatcher, type TriageCase } from '../schema/case.js';
import { promptOptionsOf } from '../schema/settings.js';

/** What is known, before a run starts, to change how its triage scores should be read. */
export function triageCaveats(cards: TriageCase[], suite: Suite): string[] {
  const some = (which: (card: TriageCase) => boolean, say: (cards: string) => string) => {
    const ids = cards.filter(which).map(({ id }) => id);
    return ids.length > 0 ? [say(`${plural(ids.length, 'card')} (${listOf(ids, 3)})`)] : [];
  };
  const tested = new Set(
    suite.variants.flatMap(modelNamesOf).flatMap((name) => suite.models[name]?.model ?? []),
  );
  const lacksJudge = judgesOf(suite).length === 0;
  const lone = suite.variants.filter(
    (each) => promptOptionsOf(each).precedents && !twinOf(each, suite.variants),
  );
  return [
    ...[...tested].flatMap((model) =>
      some(
        ({ author }) => author !== undefined && bareName(author) === bareName(model),
        (those) =>
          `${model} is under test and is the author of ${those}: it may have set itself an easy exam.`,
      ),
    ),
    ...some(
      ({ verdict, evidence }) =>
        lacksJudge && verdict !== 'unknown' && evidence.some((item) => !item.optional && !hasMatcher(item)),
      (those) =>
        `The suite names no judge, so a well-grounded answer is unscored on ${those} with evidence in words alone.`,
    ),
    ...some(
      ({ reportedAt }) => suite.threads !== undefined && reportedAt === undefined,
      (those) =>
        `No past thread is retrieved for ${those} with no reported_at, since any thread could be later.`,
    ),
    ...some(
      ({ reportedAt }) => Boolean(suite.sources?.logs ?? suite.sources?.issues) && reportedAt === undefined,
      (those) =>
        `On ${those} with no reported_at, the agent sees later logs and tickets, which may give the answer away.`,
    ),
    ...lone.map(
      ({ id }) => `${id} does not measure past threads: no variant differs from it in precedents alone.`,
    ),
  ];
}

/** A model is the same whoever serves it: `openai/gpt-5` is `GPT-5`. */
function bareName(model: string): string {
  return model.slice(model.lastIndexOf('/') + 1).toLowerCase();
}
