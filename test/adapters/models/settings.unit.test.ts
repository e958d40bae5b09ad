import { expect, test } from 'vitest';
import { folderWith, load, refusal } from '../suite-files/load.js';

const withModel = (model) =>
  folderWith({
    'suite.yaml': JSON.stringify({
      cases: './cases',
      variants: [{ id: 'a', model: 'main' }],
      models: { main: model },
    }),
  });
const caveatsOf = async (model) =>
  (await load(await withModel(model))).caveats.filter((text) => !text.startsWith('Unscored'));
const keyed = (provider, model, more) => ({ provider, model, apiKeyEnv: 'PATH', ...more });
const local = { provider: 'openai-compatible', model: 'm', baseUrl: 'http://127.0.0.1:1/v1' };

test.each([
  ['openai', 'gpt-5', { reasoningEfort: 'high' }, /reasoningEfort: unknown option.*\n.*"reasoningEffort"/],
  [
    'openai',
    'gpt-5',
    { reasoning_effort: 'high' },
    /reasoning_effort: unknown option.*\n.*"reasoningEffort"/,
  ],
  ['openai', 'gpt-5', { openai: { reasoningEffort: 'high' } }, /providerOptions.openai: unknown option/],
  ['openai', 'gpt-5', { textVerbosity: 'loud' }, /textVerbosity: .*"medium"/],
  [
    'anthropic',
    'claude-sonnet-4-5',
    { thinking: { type: 'enabled', budget_tokens: 2000 } },
    /"budgetTokens"/,
  ],
  ['google', 'gemini-2.5-pro', { thinkingConfig: { thinkingBuget: 0 } }, /"thinkingBudget"/],
])(
  'fault 35, a setting is dropped: %s %s with %j is refused at load',
  async (provider, model, providerOptions, said) => {
    expect(await refusal(await withModel(keyed(provider, model, { providerOptions })))).toMatch(said);
  },
);

test.each([
  keyed('openai', 'gpt-5', {
    providerOptions: { reasoningEffort: 'high', store: false, metadata: { team: 'a' } },
  }),
  keyed('azure', 'gpt-5', { baseUrl: local.baseUrl, providerOptions: { reasoningEffort: 'high' } }),
  keyed('anthropic', 'claude-sonnet-4-5', {
    providerOptions: { thinking: { type: 'enabled', budgetTokens: 2000 }, sendReasoning: true },
  }),
  keyed('vertex', 'gemini-2.5-pro', { providerOptions: { thinkingConfig: { thinkingBudget: 0 } } }),
  keyed('bedrock', 'anthropic.claude-sonnet-4-5-20250929-v1:0', {
    region: 'us-east-1',
    providerOptions: { reasoningConfig: { type: 'enabled', budgetTokens: 2000 } },
  }),
  { ...local, providerOptions: { top_k: 20, chat_template_kwargs: { enable_thinking: false } } },
])('the options of $provider are taken as they are', async (model) => {
  expect(await caveatsOf(model)).toEqual([]);
});

test.each([
  [{ providerOptions: { reasoningEfort: 'high' } }, /may ignore it. Did you mean "reasoningEffort"/],
  [{ api: 'responses' }, /api is ignored/],
])('fault 35: %j for a compatible server is a caveat', async (more, said) => {
  expect(await caveatsOf({ ...local, ...more })).toEqual([expect.stringMatching(said)]);
});

test.each([
  [
    { ...local, headers: { Authorization: 'Bearer made-up-value' } },
    /headers.Authorization: a suite is stored/,
  ],
  [{ ...local, headers: { 'x-team': '$TEAM' } }, /headers.*name the variable/],
  [{ ...local, headers: { 'x-team': `\${UNSET_TEAM}` } }, /headers: the variable UNSET_TEAM is not set/],
  [{ ...local, region: 'us-east-1' }, /region: this is for bedrock and vertex only/],
  [{ provider: 'azure', model: 'm' }, /AZURE_API_KEY is not set.*AZURE_OPENAI_ENDPOINT is not set/s],
  [{ provider: 'vertex', model: 'm' }, /project: the variable GOOGLE_CLOUD_PROJECT is not set/],
])('%j is refused', async (model, said) => {
  const message = await refusal(await withModel(model));
  expect(message).toMatch(said);
  expect(message).not.toContain('made-up-value');
});

test('a header that YAML would read as a number is sent as it was typed', async () => {
  const main = `{ provider: openai-compatible, model: m, baseUrl: "${local.baseUrl}", headers: { x-version: 1.10 } }`;
  const yaml = `cases: ./cases\nvariants: [{ id: a, model: main }]\nmodels: { main: ${main} }\n`;
  const { suite } = await load(await folderWith({ 'suite.yaml': yaml }));
  expect(suite.models.main.headers).toEqual({ 'x-version': '1.10' });
});
