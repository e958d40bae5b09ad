import { appendFile, mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { stringify } from 'yaml';
import { localContext } from '../../../activities/context.js';
import { throughStoreOutages } from '../../../adapters/outages.js';
import { openServices } from '../../../adapters/services.js';
import { sha256 } from '../../../adapters/store/keys.js';
import type { SuiteSource } from '../../../adapters/suite-files/load-suite.js';
import { checkPriced, checkSteering } from '../../../clients/sdk/check-limits.js';
import { hasClusterWorkers } from '../../../clients/sdk/execute.js';
import type { Env } from '../../../domain/env.js';
import { InputError } from '../../../domain/problems.js';
import { handle } from '../../../domain/suite/fields.js';
import type { Usage } from '../../../domain/trace/usage.js';
import { loadForMining, type MiningInput } from '../load/load-for-mining.js';
import { withoutDuplicates } from '../run/mine/duplicates.js';
import type { MiningJob, Rejection } from '../run/mine/job.js';
import { readOutcomes, usageOf } from '../run/mine/stored.js';
import type { WrittenCard } from '../schema/case.js';
import { isRetold, resolves } from '../schema/threads.js';
import { type MiningWatch, workOnMining } from './mining-workflow.js';

export interface MineOptions extends MiningWatch {
  /** PROVIDER/NAME, or a name from the suite's models. It should not be the one under test. */
  model: string;
  /** A YAML file to add the cards to. */
  out?: string;
  /** Only the newest so many threads that have no card. */
  limit?: number;
  /** The same id goes on from the model's earlier work. By default it follows from the model and the sources. */
  id?: string;
  /** No thread is begun once this call has spent so much. The suite's `maxUsd` by default. */
  maxUsd?: number;
  env?: Env;
}

export interface Mined {
  id: string;
  cards: WrittenCard[];
  rejected: Rejection[];
  /** Why some threads were never reached. */
  stopped?: string;
  /** Of the model's work on these threads, whenever it was done. */
  usage: Usage;
}

/** Turns past threads with a confirmed resolution into cards whose evidence the sources still show. */
export async function mine(source: SuiteSource, options: MineOptions): Promise<Mined> {
  const out = options.out && resolve(options.out);
  if (out && !/\.ya?ml$/i.test(out))
    throw new InputError('--out: cards are written as YAML, so name a .yaml file');
  const idFault = options.id !== undefined && handle.safeParse(options.id).error?.issues[0];
  if (idFault) throw new InputError(`--id: ${idFault.message}`);
  const { maxUsd } = checkSteering({ maxUsd: options.maxUsd });
  const services = await openServices(options.env);
  const runsHere = !(await hasClusterWorkers(services));
  const input = await loadForMining(source, services, { model: options.model, out, runsHere });
  const { model, cards: existing } = input;
  // The suite's budget is for the agent under test, so it does not apply to the miner.
  const suite = { ...input.suite, budget: {}, maxUsd: maxUsd ?? input.suite.maxUsd };
  await checkPriced(suite);
  if (runsHere) {
    const { reachSources } = await import('../run/reach-sources.js');
    await reachSources(undefined, localContext(services, suite, options.signal));
  }

  const { wanted, passedOver } = choose(input);
  const id = options.id ?? sha256(JSON.stringify([suite.models[model]?.model, suite.sources])).slice(0, 12);
  const threads = wanted.slice(0, options.limit);
  const job: MiningJob = {
    format: 1,
    id,
    createdAt: new Date().toISOString(),
    suite,
    model,
    threads,
    cards: existing,
  };
  const hash = await services.blobs.putJson(job);
  const stopped = await workOnMining(services, job, hash, { ...options, runsHere });

  const outcomes = await throughStoreOutages(() => readOutcomes(services.store, hash), options.signal);
  const results = outcomes.map(({ result }) => result);
  const { cards, duplicates } = withoutDuplicates(
    results.filter((result) => 'card' in result),
    existing,
  );
  if (out && cards.length > 0) await addCards(out, cards);
  const rejected = [...results.filter((result) => 'reason' in result), ...duplicates, ...passedOver];
  return { id, cards, rejected, stopped, usage: await usageOf(services, outcomes, options.signal) };
}

/** Newest first, since old evidence is the likeliest to be gone. What code can reject costs no model call. */
function choose({ threads, cards }: MiningInput): { wanted: string[]; passedOver: Rejection[] } {
  const wanted: string[] = [];
  const passedOver: Rejection[] = [];
  for (const past of threads.toReversed()) {
    const card = cards.find(({ resolution }) => resolves(past, resolution));
    const reject = (reason: Rejection['reason'], detail: string) =>
      passedOver.push({ thread: past.id, reason, detail });
    if (card) reject('duplicate', `It already has a card, ${card.id}`);
    else if (past.messages.length === 1) reject('unconfirmed', 'Nobody replied');
    else if (!past.messages[0].text.trim()) reject('no_card', 'Its first message has no text');
    else if (isRetold(past))
      reject('no_card', 'Its first message was edited after a reply, and may give the answer away');
    else wanted.push(past.id);
  }
  return { wanted, passedOver };
}

/** Appends, so that whatever a person has corrected in the file stays as it is. */
async function addCards(file: string, cards: WrittenCard[]): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await appendFile(file, cards.map((card) => `\n---\n${stringify(card, { lineWidth: 110 })}`).join(''));
}
