import type { Api } from '../suite/model.js';
import { anthropic } from './anthropic.js';
import { chat } from './chat.js';
import type { Dialect } from './dialect.js';
import { gemini } from './gemini.js';
import { responses } from './responses.js';

const dialects = [chat, responses, anthropic, gemini];

export type Route = { to: 'generate' | 'count'; dialect: Dialect; path: string } | { to: 'models' };

/** Where a request may go. The provider's other paths (files, batches, keys) are not the agent's to use. */
export function routeOf(method: string, pathname: string, api: Api): Route | undefined {
  const path = pathname.replace(/^\/v1(alpha|beta)?(?=\/)/, '');
  if (method === 'GET' && path === '/models') return { to: 'models' };
  if (method !== 'POST') return undefined;
  for (const dialect of dialects.filter(({ providers }) => providers.includes(api))) {
    if (dialect.path.test(path)) return { to: 'generate', dialect, path };
    if (dialect.countPath?.test(path)) return { to: 'count', dialect, path };
  }
  return undefined;
}

/** One body that OpenAI's, Anthropic's and Google's clients all read as an error. */
export function errorBody(status: number, message: string): object {
  return { type: 'error', error: { type: 'invalid_request_error', code: status, message } };
}

/** Likewise for the list of models, which has the pinned one alone. */
export function modelList(model: string): object {
  return {
    object: 'list',
    data: [
      { id: model, object: 'model', type: 'model', display_name: model, created: 0, owned_by: 'retrial' },
    ],
    has_more: false,
    models: [{ name: `models/${model}` }],
  };
}
