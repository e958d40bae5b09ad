import { Fault } from '../../domain/orchestration/faults.js';
import { keyVariableOf, type Model } from '../../domain/suite/model.js';

/** A call that gave no reply. With no status, the connection failed or the reply was cut or garbled. */
export class ProviderError extends Error {
  override readonly name = 'ProviderError';

  constructor(
    message: string,
    readonly status?: number,
    readonly headers: Readonly<Record<string, string | undefined>> = {},
  ) {
    super(message.slice(0, 1000));
  }

  get meaning(): 'rate_limit' | 'outage' | 'refused' | 'context_full' | 'bad_request' {
    const { status, message } = this;
    // OpenAI reports an empty account as 429; Anthropic does so, and Google a bad key, as 400.
    if (/insufficient_quota|credit balance is too low|API_KEY_INVALID|API key not valid/i.test(message))
      return 'refused';
    if (status === 429 || status === 529) return 'rate_limit';
    if (status === undefined || status < 400 || status >= 500 || status === 408 || status === 409)
      return 'outage';
    if ([401, 402, 403, 404].includes(status)) return 'refused';
    const tooLong =
      /context[ _](length|size|window|limit)|prompt is too long|input token count|maximum number of tokens/i;
    return status === 413 || tooLong.test(message) ? 'context_full' : 'bad_request';
  }

  /** How long the provider asked us to wait, if it said. */
  get retryAfterMs(): number | undefined {
    const header = this.headers['retry-after'] ?? '';
    const asked =
      Number(this.headers['retry-after-ms']) ||
      Number(header) * 1000 ||
      (header && Date.parse(header) - Date.now());
    return asked && asked > 0 ? asked : undefined;
  }

  describe(model: Model): string {
    return `${model.model} ${this.status ? `answered ${this.status}` : 'gave no reply'}: ${this.message}`;
  }

  toFault(model: Model): Fault {
    if (this.meaning !== 'refused') return new Fault('provider', this.describe(model));
    const variable = keyVariableOf(model);
    const checkKey = variable
      ? `Check the key in ${variable}, and its account.`
      : 'Give the model an apiKeyEnv.';
    const advice = this.status === 404 ? "Check the model's name and baseUrl." : checkKey;
    return new Fault('credentials', `${this.describe(model)}\n${advice}`);
  }
}
