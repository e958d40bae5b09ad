import type { Api, Model } from '../suite/model.js';
import { anthropic } from './anthropic.js';
import { chat } from './chat.js';
import type { Call, Dialect } from './dialect.js';
import { gemini, modelInPath } from './gemini.js';
import { responses } from './responses.js';

const dialects = [chat, responses, anthropic, gemini];

export type Route = { to: 'generate' | 'count'; dialect: Dialect; path: string } | { to: 'models' };

/** Where a request may go. The provider's other paths (files, batches, keys) are not the agent's to use. */
export function routeOf(method: string, pathname: string, apis: Api[]): Route | undefined {
  const path = pathname.replace(/^\/v1(alpha|beta)?(?=\/)/, '');
  if (method === 'GET' && path === '/models') return { to: 'models' };
  if (method !== 'POST') return undefined;
  for (const dialect of dialects.filter(({ providers }) => apis.some((api) => providers.includes(api)))) {
    if (dialect.path.test(path)) return { to: 'generate', dialect, path };
    if (dialect.countPath?.test(path)) return { to: 'count', dialect, path };
  }
  return undefined;
}

/** One body that OpenAI's, Anthropic's and Google's clients all read as an error. */
export function errorBody(status: number, message: string): object {
  return { type: 'error', error: { type: 'invalid_request_error', code: status, message } };
}

/** Likewise for the list of models, which has the variant's alone. */
export function modelList(names: string[]): object {
  return {
    object: 'list',
    data: names.map((id) => ({
      id,
      object: 'model',
      type: 'model',
      display_name: id,
      created: 0,
      owned_by: 'retrial',
    })),
    has_more: false,
    models: names.map((name) => ({ name: `models/${name}` })),
  };
}

/** The model that a call asks for. Gemini's API has it in the path, and the others in the body. */
export function nameAskedIn({ path, body }: Call): string | undefined {
  const inPath = modelInPath.exec(path)?.[1];
  if (inPath === undefined) return typeof body.model === 'string' ? body.model : undefined;
  try {
    return decodeURIComponent(inPath);
  } catch {
    return inPath;
  }
}

/** The model that goes by this name in the variant, or else the one that goes by it at its provider, if only one does. */
export function modelAskedFor<Offer extends { askedAs?: string; name: string; model: Model }>(
  asked: string | undefined,
  offers: readonly Offer[],
): Offer | undefined {
  const alike = offers.filter(({ model }) => model.model === asked);
  const isOne = alike.every(({ name }) => name === alike[0]?.name);
  return offers.find(({ askedAs }) => askedAs === asked) ?? (isOne ? alike[0] : undefined);
}
