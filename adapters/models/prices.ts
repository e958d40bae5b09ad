import { calcPrice } from '@pydantic/genai-prices';
import type { Model, Provider } from '../../domain/suite/model.js';
import type { Tokens } from '../../domain/trace/usage.js';

/** The price list's names for the providers that it calls otherwise. */
const sellers: Partial<Record<Provider, string>> = { bedrock: 'aws', vertex: 'google' };

/**
 * What a call cost in US dollars, by the suite's price or else the published one. Null when neither is known.
 * `hourCacheWrite` is the part of the cache writes that is kept for an hour, at a higher price.
 */
export function priceOf(model: Model, tokens: Tokens, hourCacheWrite = 0): number | null {
  const cached = tokens.cacheRead + tokens.cacheWrite;
  // Some servers leave cached tokens out of their count of the input.
  const fresh = Math.max(tokens.input - cached, 0);
  if (model.price) {
    const { input, output, cacheRead = input, cacheWrite = input } = model.price;
    return (
      (fresh * input +
        tokens.cacheRead * cacheRead +
        tokens.cacheWrite * cacheWrite +
        tokens.output * output) /
      1e6
    );
  }
  const usage = {
    input_tokens: fresh + cached,
    cache_read_tokens: tokens.cacheRead,
    cache_write_tokens: tokens.cacheWrite,
    ...(hourCacheWrite > 0 && { cache_write_1h_tokens: Math.min(hourCacheWrite, tokens.cacheWrite) }),
    output_tokens: tokens.output,
  };
  // A compatible server is priced by its address: a local qwen3 does not cost what a hosted one does.
  const seller =
    model.provider === 'openai-compatible'
      ? { providerApiUrl: model.baseUrl }
      : { providerId: sellers[model.provider] ?? model.provider };
  return calcPrice(usage, model.model, seller)?.total_price ?? null;
}
