/** What must hold between the parts of a suite, beyond the shape of each. */

import { RE2JS } from 're2js';
import { agentName, agentOf } from '../agents/agents.js';
import { cliName, cliOptions, optionsOf } from '../agents/outside.js';
import type { Env } from '../env.js';
import { missingSetting } from '../gateway/address.js';
import { limits } from '../limits.js';
import type { FieldPath, FieldProblem } from './field-path.js';
import { headerVariablesOf, keyVariableOf, type Model } from './model.js';
import { patternProblem } from './pattern.js';
import { podSetting } from './sandbox.js';
import { didYouMean } from './suggest.js';
import { judgesOf, type Suite } from './suite.js';
import { modelNamesOf, rolesOf } from './variant-models.js';

/** `modelNames` includes the models that were refused, which are not also unknown. */
export function checkSuite(suite: Suite, modelNames: string[]): FieldProblem[] {
  return [
    ...repeatedVariants(suite),
    ...missingModels(suite, modelNames),
    ...misusedModels(suite),
    ...unknownModels(suite, modelNames),
    ...unfitForPods(suite),
    ...badPatterns(suite),
  ];
}

function repeatedVariants({ variants }: Suite): FieldProblem[] {
  return variants.flatMap(({ id }, at) => {
    const first = variants.findIndex((other) => other.id === id);
    const message = `"${id}" is already the id of variants[${first}]`;
    return first < at ? [{ path: ['variants', at, 'id'], message, fix: 'Give each variant its own id' }] : [];
  });
}

function missingModels({ variants }: Suite, [first]: string[]): FieldProblem[] {
  const add = first === undefined ? 'Define one under "models" and name it here' : `Add "model: ${first}"`;
  return variants.flatMap((variant, at) =>
    agentOf(variant).needsModel && variant.model === undefined && !variant.models
      ? [
          {
            path: ['variants', at, 'model'],
            message: 'this agent needs a model',
            fix: `${add}, or pass --model PROVIDER/NAME`,
          },
        ]
      : [],
  );
}

function misusedModels({ variants }: Suite): FieldProblem[] {
  return variants.flatMap((variant, at) => {
    if (!variant.models) return [];
    const problem = (message: string, fix: string) => [{ path: ['variants', at, 'models'], message, fix }];
    const asked = rolesOf(variant).map(({ askedAs }) => askedAs);
    const repeated = asked.find((name, place) => asked.indexOf(name) < place);
    if (asked.length === 0) return problem('names no model', 'Name one, or remove it');
    if (repeated) return problem(`lists "${repeated}" twice`, 'List each model once');
    if (variant.model !== undefined)
      return problem('cannot be given with "model"', `Add ${variant.model} to models, and remove "model"`);
    if (agentOf(variant).runs === 'sandbox') return [];
    return problem(
      `the ${agentName(variant.agent)} agent cannot choose between models`,
      'Give it one "model". Several are for a command or a CLI, which asks for each by name',
    );
  });
}

function modelUses(suite: Suite): { path: FieldPath; name: string }[] {
  return [
    ...suite.variants.flatMap(({ model: name }, at) =>
      name === undefined ? [] : [{ path: ['variants', at, 'model'], name }],
    ),
    ...suite.variants.flatMap((variant, at) =>
      rolesOf(variant).map(({ askedAs, name }, place) => ({
        path: ['variants', at, 'models', Array.isArray(variant.models) ? place : askedAs],
        name,
      })),
    ),
    ...judgesOf(suite).map((name, at) => ({
      path: Array.isArray(suite.judge) ? ['judge', at] : ['judge'],
      name,
    })),
  ];
}

function unknownModels(suite: Suite, names: string[]): FieldProblem[] {
  return modelUses(suite)
    .filter(({ name }) => !names.includes(name))
    .map(({ path, name }) => ({
      path,
      message: `no model is named "${name}"`,
      fix: didYouMean(name, names) ?? `Define it: models: { ${name}: { provider: ..., model: ... } }`,
    }));
}

/** A maker's CLI is mounted from the worker, and so is the file by which its hook learns that it has searched. */
function unfitForPods({ sandbox, variants }: Suite): FieldProblem[] {
  if (!podSetting(sandbox)) return [];
  return variants.flatMap(({ agent, access, searchFirst }, at): FieldProblem[] => {
    const name = cliName.safeParse(agentName(agent)).data;
    if (!name) return [];
    if (!cliOptions.parse(optionsOf(agent) ?? {}).inImage) {
      const message = `sandbox: kubernetes cannot mount the worker's ${name}`;
      return [
        { path: ['variants', at, 'agent'], message, fix: 'Install it in the image, and set inImage: true' },
      ];
    }
    if (access !== 'hybrid' || searchFirst === false) return [];
    const message = `sandbox: kubernetes cannot make ${name} search first`;
    return [
      { path: ['variants', at, 'access'], message, fix: 'Set searchFirst: false, or use rag or local' },
    ];
  });
}

function badPatterns({ redact }: Suite): FieldProblem[] {
  return redact.flatMap((pattern, at): FieldProblem[] => {
    const path = ['redact', at];
    const problem = patternProblem(pattern);
    if (problem) return [{ path, ...problem }];
    const matchesNothing = RE2JS.compile(pattern).matches('');
    return matchesNothing ? [{ path, message: 'matches empty text', fix: 'Use + in place of *' }] : [];
  });
}

export function modelsInUse(suite: Suite): [string, Model][] {
  const used = new Set(modelUses(suite).map(({ name }) => name));
  return Object.entries(suite.models).filter(([name]) => used.has(name));
}

export function unsetKeys(suite: Suite, env: Env): FieldProblem[] {
  return modelsInUse(suite).flatMap(([name, spec]) => {
    const unset = (variable: string | undefined, field: string, fix: string): FieldProblem[] =>
      variable === undefined || env[variable]?.trim()
        ? []
        : [{ path: ['models', name, field], message: `the variable ${variable} is not set`, fix }];
    const key = keyVariableOf(spec, env);
    const { variable, field = '' } = missingSetting(spec, env) ?? {};
    return [
      ...unset(key, 'apiKeyEnv', `Export ${key}, or name the variable that holds the key in apiKeyEnv`),
      ...unset(variable, field, `Export ${variable}, or give the model a ${field}`),
      ...headerVariablesOf(spec).flatMap((each) => unset(each, 'headers', `Export ${each}`)),
    ];
  });
}

export function unsetRetrieverKeys({ variants }: Suite, env: Env): FieldProblem[] {
  return variants.flatMap(({ search }, at) => {
    const variable = search?.apiKeyEnv;
    if (variable === undefined || env[variable]?.trim()) return [];
    const path = ['variants', at, 'search', 'apiKeyEnv'];
    return [{ path, message: `the variable ${variable} is not set`, fix: `Export ${variable}` }];
  });
}

/** The models whose spending is limited in dollars, each with the key that limits it. */
export function modelsOnDollarLimits(suite: Suite): { name: string; spec: Model; limit: string }[] {
  return modelsInUse(suite).flatMap(([name, spec]) => {
    const budgeted = suite.variants.some(
      (variant) => modelNamesOf(variant).includes(name) && (variant.budget?.usd ?? suite.budget.usd),
    );
    if (budgeted) return [{ name, spec, limit: 'budget.usd' }];
    return suite.maxUsd ? [{ name, spec, limit: 'maxUsd' }] : [];
  });
}

export function tooManyAttempts({ variants, attempts, extraAttempts }: Suite, cases: number): FieldProblem[] {
  const each = attempts + extraAttempts;
  if (cases * variants.length * each <= limits.attemptsPerRun) return [];
  const product = `${cases} cases x ${variants.length} variants x ${each} attempts`;
  const message = `${product} is over the limit of ${limits.attemptsPerRun} attempts in one run`;
  return [{ path: ['attempts'], message, fix: 'Lower it, or split the run with --select' }];
}
