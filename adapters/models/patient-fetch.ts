import { Agent, fetch } from 'undici';

const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** Node's own fetch gives up after five minutes, which a reasoning model can exceed. Budgets set our limit. */
export const patientFetch = ((url: string, init?: object) =>
  fetch(url, { ...init, dispatcher })) as unknown as typeof globalThis.fetch;
