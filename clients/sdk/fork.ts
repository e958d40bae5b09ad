import { kindOf } from '../../activities/kind.js';
import { openServices, type Services } from '../../adapters/services.js';
import { agentOf } from '../../domain/agents/agents.js';
import type { Env } from '../../domain/env.js';
import { arms, type ForkChange, type ForkRequest, forkRequest, type Start } from '../../domain/forks/fork.js';
import { whyOnlyFromStart } from '../../domain/forks/forkable.js';
import { callsOf, keptEvents } from '../../domain/forks/kept-events.js';
import { type AttemptRef, attemptName } from '../../domain/orchestration/attempt-ref.js';
import { ConflictError, InputError, NotFoundError } from '../../domain/problems.js';
import type { Report } from '../../domain/report/report.js';
import { plural } from '../../domain/report/text.js';
import { attemptNamed, caseNamed, variantNamed } from '../../domain/runs/lookup.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { replaceModel } from '../../domain/suite/replace-model.js';
import type { Suite } from '../../domain/suite/suite.js';
import type { Variant } from '../../domain/suite/variant.js';
import { eventsOf, type TraceEvent } from '../../domain/trace/events.js';
import { checkPriced, checkSteering } from './check-limits.js';
import { checked } from './checked.js';
import { type ChildOptions, runChild } from './child-run.js';
import { checkRunId, newRecord } from './create-run.js';

export type ForkOptions = Omit<ChildOptions, 'suite'> & ForkRequest & { env?: Env };

/** The first attempt, unless another is named. */
type Forked = Omit<AttemptRef, 'attempt'> & { attempt?: number };

/**
 * Makes a new run that keeps the first model calls of an attempt and goes on from there several times: unchanged as
 * `control` and, given a change, as `changed`. The report's `fork` says whether they differ beyond luck.
 */
export async function fork(attempt: Forked, options: ForkOptions): Promise<Report> {
  const services = await openServices(options.env);
  return runChild(services, await prepareFork(services, attempt, options), options);
}

export async function prepareFork(
  services: Services,
  typed: Forked,
  options: ForkOptions,
): Promise<RunRecord> {
  const { at, attempts, ...change } = checked(forkRequest, options);
  const { concurrency, maxUsd } = checkSteering(options);
  const parent = await services.runs.get(typed.runId);
  await checkRunId(services, options.id);
  if (parent.importedFrom)
    throw new ConflictError(`The run ${parent.id} was imported, so it has no cases to run.`);
  const ref = attemptNamed(parent, { ...typed, attempt: typed.attempt ?? 1 });
  const [entry, variant] = [caseNamed(parent, ref.case), variantNamed(parent.suite, ref.variant)];
  const trace = await services.runs.trace(ref);
  if (trace.length === 0) throw new NotFoundError(`Run ${parent.id} has not made ${attemptName(ref)}.`);
  const obstacle =
    at > 0 &&
    whyOnlyFromStart(variant, (await kindOf(entry.kind)).replayable(await services.runs.case(entry)));
  if (obstacle) throw refusal('--at', `this attempt can be forked only at 0: ${obstacle}`);
  checkFits(trace, variant, at, change);

  // A fork of a fork goes on under what that one was given from its start.
  const { hint, doublesBudget } = (await services.runs.start(parent, ref)) ?? {};
  const from = { variant: ref.variant, attempt: ref.attempt };
  const control: Start = { case: ref.case, variant: arms.control, from, at, hint, doublesBudget };
  const changes = namesOf(change);
  const { models, variants } = await changedSuite(services, parent.suite, variant, change);
  const record = newRecord({
    id: options.id,
    suite: {
      ...parent.suite,
      // Times are kept by the suite's name, and a fork's would mislead the parent's forecasts.
      name: `fork of ${parent.suite.name}`.slice(0, 100),
      attempts,
      extraAttempts: 0,
      concurrency: concurrency ?? parent.suite.concurrency,
      maxUsd: maxUsd ?? parent.suite.maxUsd,
      models,
      variants: [{ ...variant, id: arms.control }, ...(changes.length > 0 ? variants : [])],
    },
    cases: [entry],
    caveats: [],
    mounts: parent.mounts,
    parent: {
      runId: parent.id,
      how: [`fork of ${ref.variant} #${ref.attempt} after ${plural(at, 'model call')}`, ...changes].join(
        ', with ',
      ),
    },
    fork: { starts: [control, ...(changes.length > 0 ? [changedStart(control, change)] : [])] },
  });
  await checkPriced(record.suite);
  return record;
}

function refusal(field: string, message: string): InputError {
  return new InputError([{ field, message }]);
}

function checkFits(trace: TraceEvent[], variant: Variant, at: number, change: ForkChange): void {
  const calls = callsOf(trace).length;
  if (at > calls)
    throw refusal('--at', `this attempt made ${plural(calls, 'model call')}, so give 0 to ${calls}`);
  if (change.toolResult !== undefined && eventsOf(keptEvents(trace, { at }), 'tool_result').length === 0)
    throw refusal('--tool-result', `no tool was called in the first ${plural(at, 'model call')}`);
  if (agentOf(variant).runs === 'nowhere' && namesOf(change).length > 0)
    throw new InputError(`The answer of ${variant.id} is known beforehand, so no change would reach it.`);
}

function namesOf({
  say,
  model,
  systemPrompt,
  taskPrompt,
  skills,
  budget = {},
  toolResult,
}: ForkChange): string[] {
  return [
    say !== undefined && 'a message',
    model !== undefined && `the model ${model}`,
    (systemPrompt ?? taskPrompt) !== undefined && 'another prompt',
    skills !== undefined && plural(skills.length, 'more skill'),
    ...Object.entries(budget).map(([name, amount]) => `a ${name} budget of ${amount}`),
    toolResult !== undefined && 'another tool result',
  ].filter((name) => name !== false);
}

/** The parent's suite, with `changed` as its only variant. */
async function changedSuite(
  { blobs, env }: Services,
  suite: Suite,
  variant: Variant,
  { model, systemPrompt, taskPrompt, skills = [], budget }: ForkChange,
): Promise<Suite> {
  const changed = { ...variant, id: arms.changed, files: { ...variant.files } };
  // A text has no path, so its hash stands for one.
  const freeze = async (text: string) => {
    const hash = await blobs.put(Buffer.from(text));
    changed.files[hash] = hash;
    return hash;
  };
  if (systemPrompt) changed.prompts = { ...changed.prompts, system: await freeze(systemPrompt) };
  if (taskPrompt) changed.prompts = { ...changed.prompts, task: await freeze(taskPrompt) };
  for (const skill of skills) changed.skills = [...(changed.skills ?? []), await freeze(skill)];
  if (budget) changed.budget = { ...variant.budget, ...budget };
  const alone = { ...suite, variants: [changed] };
  return model === undefined ? alone : replaceModel(alone, model, env);
}

function changedStart(control: Start, change: ForkChange): Start {
  const { say, model, systemPrompt, taskPrompt, skills, budget, toolResult } = change;
  const start = { ...control, variant: arms.changed };
  // At 0 the message joins the task, which is all that an outside agent can be told.
  if (control.at === 0)
    return { ...start, hint: [control.hint, say].filter(Boolean).join('\n\n') || undefined };
  // A task may state the budget.
  const newPrompts = Boolean(systemPrompt ?? taskPrompt ?? skills ?? budget);
  return { ...start, say, toolResult, newPrompts, newModel: model !== undefined };
}
