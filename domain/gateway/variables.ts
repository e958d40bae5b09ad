import { apiOf, type Model } from '../suite/model.js';

/** The gateway as a program in the sandbox reaches it. */
export interface Endpoint {
  origin: string;
  /** The stand-in key, good for this try alone. */
  key: string;
}

export const mcpPath = '/mcp';

/** The variables by which each provider's own clients find their server. */
export function modelVariables(
  { origin, key }: Endpoint,
  offers: readonly { askedAs?: string; model: Model }[],
): Record<string, string> {
  const [first] = offers;
  if (!first) return {};
  const openai = { OPENAI_BASE_URL: `${origin}/v1`, OPENAI_API_BASE: `${origin}/v1`, OPENAI_API_KEY: key };
  const variables = {
    openai,
    'openai-compatible': openai,
    anthropic: { ANTHROPIC_BASE_URL: origin, ANTHROPIC_API_KEY: key },
    google: { GOOGLE_GEMINI_BASE_URL: origin, GEMINI_BASE_URL: origin, GEMINI_API_KEY: key },
  };
  return {
    ...Object.assign({}, ...offers.map(({ model }) => variables[apiOf(model)])),
    RETRIAL_MODEL: first.askedAs ?? first.model.model,
    ...(first.askedAs && { RETRIAL_MODELS: offers.map(({ askedAs }) => askedAs).join(',') }),
  };
}

export function toolVariables({ origin, key }: Endpoint): Record<string, string> {
  return { RETRIAL_MCP_URL: `${origin}${mcpPath}`, RETRIAL_MCP_TOKEN: key };
}
