import { askRemote } from '../../../../adapters/gateway/remote.js';
import { apiKeyOf } from '../../../../adapters/models/api-key.js';
import { ProviderError } from '../../../../adapters/models/provider-error.js';
import { remoteOf } from '../../../../domain/agents/remote.js';
import { toolCallsOf } from '../../../../domain/gateway/draft.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import type { Model } from '../../../../domain/suite/model.js';
import type { Agent } from '../agent.js';
import { modelCallEvent } from './model-call-event.js';

const unobserved =
  'A remote agent ran outside the sandbox. Its model, its calls to models and tools, its cost and what it ' +
  'could reach were not observed, only its time was limited, and its tokens are those that it reported.';

/** An agent on somebody's server, asked once through an OpenAI-compatible endpoint. */
export const remoteAgent: Agent = {
  async run({ variant, services, prompt, meter, journal }) {
    const remote = remoteOf(variant.agent, services.env);
    if (!remote) throw new Fault('permanent', `The variant ${variant.id} names no remote agent`);
    const { url: baseUrl, target, apiKeyEnv } = remote;
    const endpoint: Model = { provider: 'openai-compatible', model: target, baseUrl, apiKeyEnv };
    const key = apiKeyOf(endpoint, services.env);
    await journal.append({ type: 'note', text: unobserved, caveat: true });
    const askOnce = async () => {
      const started = performance.now();
      const draft = await askRemote(remote, key, prompt, meter.signal).catch((error: unknown) => {
        // It may have acted already, so only a fresh stage can be given the task again.
        const midWork = error instanceof ProviderError && error.meaning === 'outage';
        throw midWork ? new Fault('infrastructure', error.describe(endpoint)) : error;
      });
      await journal.append(modelCallEvent(target, draft, toolCallsOf(draft), started));
      return draft.text.trim();
    };
    try {
      return { answer: await meter.patiently(endpoint, askOnce), stop: { reason: 'answered' } };
    } catch (error) {
      const stop = meter.timeUp();
      if (stop) return { answer: '', stop };
      if (!(error instanceof ProviderError)) throw error;
      if (error.meaning !== 'context_full') throw error.toFault(endpoint);
      return { answer: '', stop: { reason: 'context_full', detail: error.message } };
    }
  },
};
