/** `--model`: one model in place of those that the variants name. Judges keep theirs. */
import { agentOf } from '../agents/agents.js';
import type { Env } from '../env.js';
import { InputError } from '../problems.js';
import { fit } from './explain.js';
import { type Model, model, providers } from './model.js';
import { didYouMean } from './suggest.js';
import type { Suite } from './suite.js';
import type { Variant } from './variant.js';
import { modelNamesOf, rolesOf } from './variant-models.js';

type Models = Suite['models'];

const refuse = (message: string, fix?: string) => new InputError([{ field: '--model', message, fix }]);

/** `choice` is PROVIDER/NAME, or the name of one of the suite's own models. */
export function replaceModel(suite: Suite, choice: string, env: Env): Suite {
  const usesModel = (variant: Variant) => modelNamesOf(variant).length > 0 || agentOf(variant).needsModel;
  if (!suite.variants.some(usesModel)) {
    throw refuse('no variant of this suite uses a model', 'Add one, such as { id: agent, agent: loop }');
  }
  const models = { ...suite.models };
  const inPlaceOf = (replaced: string | undefined, { id }: Variant): string => {
    if (Object.hasOwn(suite.models, choice)) return choice;
    const spec = specOf(choice, suite.models[replaced ?? ''], suite.models, env);
    // Models that differed in a setting, such as temperature, go on differing in it.
    const isFree = !models[choice] || JSON.stringify(models[choice]) === JSON.stringify(spec);
    const name = isFree ? choice : `${choice} (${replaced ?? id})`;
    models[name] = spec;
    return name;
  };
  const variants = suite.variants.map((variant) => {
    if (!usesModel(variant)) return variant;
    if (!variant.models) return { ...variant, model: inPlaceOf(variant.model, variant) };
    // The agent goes on asking by the same names.
    const roles = rolesOf(variant).map(({ askedAs, name }) => [askedAs, inPlaceOf(name, variant)] as const);
    return { ...variant, models: Object.fromEntries(roles) };
  });
  return { ...suite, models, variants };
}

function specOf(choice: string, replaced: Model | undefined, models: Models, env: Env): Model {
  const [, provider = '', name] = /^\s*([^/]+)\/(.+)$/.exec(choice) ?? [];
  if (name === undefined) throw refuse(`expected PROVIDER/NAME, such as openai/gpt-5, found "${choice}"`);
  if (!Object.hasOwn(providers, provider)) {
    throw refuse(`unknown provider "${provider}"`, didYouMean(provider, Object.keys(providers)));
  }
  const kept = replaced?.provider === provider ? replaced : undefined;
  const sibling = kept ?? Object.values(models).find((each) => each.provider === provider);
  const endpoint = endpointOf(provider, sibling, env);
  const price = sibling?.model === name && sibling.baseUrl === endpoint.baseUrl ? sibling.price : undefined;
  const deployment = sibling?.model === name ? sibling.deployment : undefined;
  const result = fit(model, { ...kept, provider, model: name, ...endpoint, deployment, price });
  if ('data' in result) return result.data;
  const fix = 'Set OPENAI_BASE_URL, or give the suite a model with that baseUrl';
  throw refuse(result.misfits.map(({ message }) => message).join('; '), fix);
}

/** A key or a header goes only to the address that it was named with. */
function endpointOf(provider: string, sibling: Model | undefined, env: Env): Partial<Model> {
  const fromEnv = provider === 'openai-compatible' || (provider === 'openai' && !sibling?.baseUrl);
  const baseUrl = (fromEnv && env.OPENAI_BASE_URL) || sibling?.baseUrl;
  const { apiKeyEnv, headers, region, project, apiVersion } = sibling ?? {};
  if (baseUrl === sibling?.baseUrl) return { baseUrl, apiKeyEnv, headers, region, project, apiVersion };
  return { baseUrl, apiKeyEnv: env.OPENAI_API_KEY ? 'OPENAI_API_KEY' : undefined, headers: undefined };
}
