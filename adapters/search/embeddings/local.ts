import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { Tokenizer } from '@huggingface/tokenizers';
import type * as Onnx from 'onnxruntime-common';
import type { Env } from '../../../domain/env.js';
import type { LocalEmbeddings } from '../../../domain/search/settings.js';
import { identifiersIn, wordsOf } from '../../../domain/search/terms.js';
import type { Embedder } from './embedder.js';
import { modelFile } from './model-files.js';
import { onnxRuntime } from './onnx-runtime.js';

const mostWords = 64;

const mostTokens = 128;
/** Half the cores are left to attempts, and short texts gain nothing from more than four. */
const threads = Math.min(Math.ceil(availableParallelism() / 2), 4);

/** A sentence model in ONNX form, run on this machine's CPU, with its tokens' vectors averaged. */
export async function localEmbedder(spec: LocalEmbeddings, env: Env): Promise<Embedder> {
  const json = async (name: string) => JSON.parse(await readFile(await modelFile(spec, name, env), 'utf8'));
  const tokenizer = new Tokenizer(await json('tokenizer.json'), await json('tokenizer_config.json'));
  const weights = await modelFile(spec, 'onnx/model_quantized.onnx', env);
  const onnx = await onnxRuntime(env);
  const session = await onnx.InferenceSession.create(weights, { intraOpNumThreads: threads });

  return {
    digest: gistOf,
    async embed(texts, { signal }) {
      const vectors = [];
      // One at a time: a quantized model scales by the whole batch, so a text's neighbours would move its vector.
      for (const text of texts) {
        await yieldToEventLoop();
        signal.throwIfAborted();
        vectors.push(await pooled(onnx, session, truncated(tokenizer.encode(text).ids)));
      }
      return { vectors, tokens: 0 };
    },
  };
}

/** Keeps the closing token, which the model expects. */
function truncated(ids: number[]): number[] {
  return ids.length > mostTokens ? [...ids.slice(0, mostTokens - 1), ...ids.slice(-1)] : ids;
}

async function pooled(
  onnx: typeof Onnx,
  session: Onnx.InferenceSession,
  ids: number[],
): Promise<Float32Array> {
  const inputs: Record<string, number[]> = { input_ids: ids, attention_mask: ids.map(() => 1) };
  const feeds = session.inputNames.map((name) => {
    const values = BigInt64Array.from(inputs[name] ?? ids.map(() => 0), BigInt);
    return [name, new onnx.Tensor('int64', values, [1, ids.length])];
  });
  const [output] = Object.values(await session.run(Object.fromEntries(feeds))) as [Onnx.Tensor];
  const states = output.data as Float32Array;
  const mean = new Float32Array(output.dims.at(-1) ?? 0);
  for (let i = 0; i < states.length; i++) {
    const dimension = i % mean.length;
    mean[dimension] = (mean[dimension] as number) + (states[i] as number) / ids.length;
  }
  return mean;
}

/**
 * Code as a small sentence model can read it: its first distinct words, with identifiers split.
 * Punctuation and repeats would take most of the model's time and tell it little.
 */
function gistOf(text: string): string {
  const words = new Set<string>();
  for (const name of identifiersIn(text)) {
    for (const word of wordsOf(name)) if (/\p{L}{2}|\p{Ideographic}/u.test(word)) words.add(word);
    if (words.size >= mostWords) break;
  }
  return [...words].slice(0, mostWords).join(' ');
}
