/** The checks of a suite as a whole, made before anything is spent. */

import { agentName, agentOf, canAttempt } from '../../domain/agents/agents.js';
import type { Case } from '../../domain/kinds.js';
import { kindNamed } from '../../domain/kinds.js';
import type { Problem } from '../../domain/problems.js';
import {
  checkSuite,
  modelsInUse,
  modelsOnDollarLimits,
  tooManyAttempts,
  unsetKeys,
  unsetRetrieverKeys,
} from '../../domain/suite/check-suite.js';
import type { FieldProblem } from '../../domain/suite/field-path.js';
import { isMapping } from '../../domain/suite/field-path.js';
import type { Suite } from '../../domain/suite/suite.js';
import { outsideAgentProblems } from '../gateway/check-agents.js';
import { sandboxProblem } from '../sandbox/open-sandbox.js';
import type { Services } from '../services.js';
import type { LoadContext } from './case-reader.js';
import type { LoadOptions } from './load-options.js';

const oneToken = { input: 1, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Records every problem at its line of the suite. */
export async function preflight(
  context: LoadContext,
  cases: Case[],
  { runsHere }: LoadOptions,
): Promise<void> {
  const { suite, suiteEntry } = context;
  // A model that was refused is missing from the suite, but must not also be reported as unknown.
  const { models } = suiteEntry.value;
  const modelNames = Object.keys({ ...(isMapping(models) && models), ...suite.models });
  const found = [
    ...unableAgents(suite, cases),
    ...checkSuite(suite, modelNames),
    ...tooManyAttempts(suite, cases.length),
    ...(await unpricedModels(suite)),
    ...(await droppedSettings(context)),
    ...(runsHere === false ? [] : await machineProblems(context, cases)),
  ];
  for (const { path, message, fix } of found) suiteEntry.problem(path, message, fix);
}

function unableAgents({ variants }: Suite, cases: Case[]): FieldProblem[] {
  const kinds = [...new Set(cases.map(({ kind }) => kind))];
  return variants.flatMap(({ agent }, at) =>
    kinds
      .filter((kind) => !canAttempt(agent, kind))
      .map((kind) => ({
        path: ['variants', at, 'agent'],
        message: `the ${agentName(agent)} agent cannot attempt ${kind} cases`,
        fix: `Move the ${kind} cases to a suite of their own, or leave them out with --select`,
      })),
  );
}

/** A limit in dollars would never be reached by a model whose calls cost an unknown amount. */
export async function unpricedModels(suite: Suite): Promise<FieldProblem[]> {
  const limited = modelsOnDollarLimits(suite);
  if (limited.length === 0) return [];
  const { priceOf } = await import('../models/prices.js');
  return limited
    .filter(({ spec }) => priceOf(spec, oneToken) === null)
    .map(({ name, spec, limit }) => ({
      path: ['models', name, 'price'],
      message: `no price is known for ${spec.model}, so ${limit} cannot be enforced`,
      fix: `Add "price: { input: 3, output: 15 }" in dollars per million tokens (0 if it is free), or remove ${limit}`,
    }));
}

/** Settings that would be dropped on the way to the model. Those that only may be become caveats. */
async function droppedSettings({ suite, caveat }: LoadContext): Promise<FieldProblem[]> {
  const problems: FieldProblem[] = [];
  for (const [name, spec] of modelsInUse(suite)) {
    if (
      spec.api &&
      !['openai', 'azure'].includes(spec.provider) &&
      `${spec.provider} ${spec.api}` !== 'openai-compatible chat'
    )
      caveat(`models.${name}.api is ignored: it is for the providers openai and azure.`);
    if (!spec.providerOptions) continue;
    const { doubtfulOptions, optionProblems } = await import('../models/check-options.js');
    for (const text of doubtfulOptions(spec)) caveat(text);
    for (const { path, ...problem } of await optionProblems(spec))
      problems.push({ ...problem, path: ['models', name, 'providerOptions', ...path] });
  }
  return problems;
}

/** What would stop the suite's agents on this machine. */
async function machineProblems({ suite, services }: LoadContext, cases: Case[]): Promise<FieldProblem[]> {
  const sandbox = await sandboxProblemFor(suite, cases, services);
  return [
    ...unsetKeys(suite, services.env),
    ...unsetRetrieverKeys(suite, services.env),
    ...(await outsideAgentProblems(suite, services.env)),
    ...(sandbox ? [{ ...sandbox, path: ['sandbox'] }] : []),
  ];
}

/** Where a kind runs no commands, only an agent that is a program of its own runs any command. */
async function sandboxProblemFor(
  suite: Suite,
  cases: Case[],
  services: Services,
): Promise<Problem | undefined> {
  const runsCommands =
    Boolean(suite.graders?.length) || cases.some((each) => kindNamed(each.kind).schema.runsCommands(each));
  const users = suite.variants.filter((variant) => runsCommands || agentOf(variant).runs === 'sandbox');
  if (users.length === 0) return undefined;
  return sandboxProblem(suite.sandbox, services, {
    trusted: users.every((each) => Boolean(agentOf(each).modelFree)),
  });
}
