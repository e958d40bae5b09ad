import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { z } from 'zod';
import { type Probe, stage } from '../../domain/explain/records.js';
import type { Start } from '../../domain/forks/fork.js';
import { type Case, frozenCase } from '../../domain/kinds.js';
import { type AttemptId, type AttemptRef, attemptName } from '../../domain/orchestration/attempt-ref.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { ConflictError, NotFoundError } from '../../domain/problems.js';
import type { Ledger } from '../../domain/runs/ledger.js';
import { originOf } from '../../domain/runs/make-result.js';
import { type AttemptResult, attemptResult } from '../../domain/runs/result.js';
import {
  type CaseEntry,
  plannedAttempts,
  type RunEnding,
  type RunLimits,
  type RunRecord,
  runEnding,
  runRecord,
  runSteering,
  type TodoEntry,
} from '../../domain/runs/run.js';
import { handle } from '../../domain/suite/fields.js';
import { type TraceEvent, traceEvent } from '../../domain/trace/events.js';
import type { Blobs } from './blobs.js';
import { readTrace, writeTrace } from './journal.js';
import { keys } from './keys.js';
import { LedgerReader } from './ledger.js';
import {
  commitRecord,
  DamagedRecord,
  readRecord,
  readRecords,
  requireConditionalWrites,
  storeConcurrency,
  unlessDamaged,
  writeRecords,
} from './records.js';
import type { Store } from './store.js';

const inheritance = z.object({ format: z.literal(1), results: z.array(attemptResult) });

/** Runs and their results, as the store records them. */
export class Runs {
  readonly #records = new LRUCache<string, RunRecord>({ max: 16 });
  readonly #inheritances = new LRUCache<string, Map<string, AttemptResult>>({ max: 4 });
  /** Final results never change, so watching a live run reads each of them once. */
  readonly #finals = new LRUCache<string, AttemptResult>({ maxSize: 50_000, sizeCalculation: () => 1 });
  /** Nor do stages. */
  readonly #stages = new LRUCache<string, Probe[]>({ max: 5000 });
  readonly #ledger: LedgerReader;

  constructor(
    private readonly store: Store,
    private readonly blobs: Blobs,
  ) {
    this.#ledger = new LedgerReader(store);
  }

  async create(record: RunRecord): Promise<void> {
    await requireConditionalWrites(this.store);
    // Workers cache a run by its id.
    if (await this.store.has(keys.pruned(record.id)))
      throw new ConflictError(`A run named ${record.id} was pruned. Choose another id.`);
    if (record.explain && record.parent)
      await this.store.put(keys.explanation(record.parent.runId, record.id), '');
    if (await commitRecord(this.store, keys.run(record.id), runRecord.parse(record))) return;
    throw new ConflictError(
      `There is already a run named ${record.id}. Choose another id, or go on with it: retrial resume ${record.id}`,
    );
  }

  async find(runId: string): Promise<RunRecord | undefined> {
    if (!handle.safeParse(runId).success) return undefined;
    const record = this.#records.get(runId) ?? (await this.#readRun(runId));
    if (record) this.#records.set(runId, record);
    return record;
  }

  async get(runId: string): Promise<RunRecord> {
    const record = await this.find(runId);
    if (record) return record;
    throw new NotFoundError(
      `There is no run named ${JSON.stringify(runId)} in ${this.store.location}. \`retrial list\` shows those there are.`,
    );
  }

  ids(): Promise<string[]> {
    return this.store.folders(keys.runs);
  }

  case(entry: CaseEntry): Promise<Case> {
    return this.blobs.json(entry.blob, frozenCase);
  }

  /** The final result of an attempt that this run made. An `error` is not final: resuming the run tries it again. */
  finalResult(ref: AttemptRef): Promise<AttemptResult | undefined> {
    return this.#readResult(keys.result(ref));
  }

  async result(ref: AttemptRef): Promise<AttemptResult | undefined> {
    const own = (await this.finalResult(ref)) ?? (await this.#readResult(keys.error(ref)));
    if (own) return own;
    // The roll-up may hold a good copy of a damaged result.
    const isDamaged = await this.store.has(keys.result(ref));
    const rolledUp = isDamaged ? await readRecords(this.store, keys.rollup(ref.runId), attemptResult) : [];
    const name = attemptName(ref);
    return (
      rolledUp.find((each) => attemptName(each) === name) ?? (await this.#inherited(ref.runId)).get(name)
    );
  }

  /** Returns the result that stands: the first final one wins, so a woken zombie changes nothing. */
  async putResult(runId: string, result: AttemptResult): Promise<AttemptResult> {
    const ref = { runId, ...result };
    const text = JSON.stringify(result);
    if (result.outcome === 'error') await this.store.put(keys.error(ref), text);
    else if (await this.store.putIfAbsent(keys.result(ref), text)) return result;
    const standing = await this.finalResult(ref);
    // The key is taken by a damaged result, which this one replaces.
    if (!standing && result.outcome !== 'error') await this.store.put(keys.result(ref), text);
    return standing ?? result;
  }

  /** In the order of the run's cases and variants. */
  async results(runId: string): Promise<AttemptResult[]> {
    const run = await this.get(runId);
    const [inherited, rolledUp, errorKeys] = await Promise.all([
      this.#inherited(runId),
      readRecords(this.store, keys.rollup(runId), attemptResult),
      this.store.list(keys.errors(runId)),
    ]);
    // Final results never change, so the roll-up is a cache that can lag but cannot be wrong.
    const cached = new Set(rolledUp.map((result) => keys.result({ runId, ...result })));
    const finalOf = (errorKey: string) => errorKey.replace(keys.errors(runId), keys.results(runId));
    const open = errorKeys.map(finalOf).filter((key) => !cached.has(key));
    // Where these are all the attempts that the run can have, a listing would find no others.
    const isWhole =
      !run.todo && run.suite.extraAttempts === 0 && cached.size + open.length === plannedAttempts(run);
    const finalKeys = await (isWhole ? this.#existing(open) : this.store.list(keys.results(runId)));
    const settled = new Set([...cached, ...finalKeys]);
    const unread = [
      ...finalKeys.filter((key) => !cached.has(key)),
      ...errorKeys.filter((key) => !settled.has(finalOf(key))),
    ];
    const rest = await pMap(unread, (key) => this.#readResult(key), { concurrency: storeConcurrency });
    const all = new Map(inherited);
    for (const result of [...rolledUp, ...rest]) if (result) all.set(attemptName(result), result);
    return inRunOrder(run, [...all.values()]);
  }

  /** The results, and all that the run has spent, whatever was cancelled, resumed or lost. */
  async ledger(runId: string): Promise<Ledger> {
    return this.#ledger.read(await this.get(runId), await this.results(runId));
  }

  /** The result with any bill that came after it was stored. */
  async withLateCalls(runId: string, result: AttemptResult): Promise<AttemptResult> {
    return this.#ledger.withLateCalls(await this.get(runId), result);
  }

  /** Empty for an attempt that has not started. An inherited attempt's is read from the run that holds it. */
  async trace(ref: AttemptRef): Promise<TraceEvent[]> {
    const run = await this.find(ref.runId);
    const from = run && originOf(run, ref).inheritedFrom;
    if (from) await this.#carry(ref, from);
    const own = await readTrace(this.store, ref);
    if (own.length > 0) return own;
    const holder = (await this.#inherited(ref.runId)).get(attemptName(ref))?.inheritedFrom;
    return holder ? readTrace(this.store, { ...ref, runId: holder }) : [];
  }

  /** Where an attempt of a fork begins. Undefined in any other run. */
  async start(run: RunRecord, id: AttemptId): Promise<Start | undefined> {
    const isOfCell = (start: Start) => start.case === id.case && start.variant === id.variant;
    if (!run.explain || id.attempt <= run.suite.attempts) return run.fork?.starts.find(isOfCell);
    return (await this.probes(run.id)).find((probe) => isOfCell(probe) && probe.attempt === id.attempt);
  }

  /** The attempts that an explanation has so far chosen to make in its searches for steps. */
  async probes(runId: string): Promise<Probe[]> {
    const read = async (key: string) => {
      const probes = this.#stages.get(key) ?? (await readRecord(this.store, key, stage))?.probes ?? [];
      this.#stages.set(key, probes);
      return probes;
    };
    return (
      await pMap(await this.store.list(keys.stages(runId)), read, { concurrency: storeConcurrency })
    ).flat();
  }

  /** Adds probes after the `known` ones, unless another worker just has. Gives all of the run's. */
  async addProbes(runId: string, known: number, probes: Probe[]): Promise<Probe[]> {
    await commitRecord(this.store, keys.stage(runId, known), { format: 1, probes });
    return this.probes(runId);
  }

  /** The runs that explain this one, newest first. */
  async explanations(runId: string): Promise<RunRecord[]> {
    const prefix = keys.explanations(runId);
    const found = await pMap(await this.store.list(prefix), (key) => this.find(key.slice(prefix.length)));
    return found
      .flatMap((run) => (run?.explain && run.parent?.runId === runId ? run : []))
      .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  }

  /** Stores the results that a rerun keeps, as one blob, so that its record is whole or absent. */
  putInheritance(results: AttemptResult[]): Promise<string> {
    return this.blobs.putJson({ format: 1, results });
  }

  /** The results that a rerun keeps. It need not have been recorded. */
  async inheritance({ inheritance: hash }: Pick<RunRecord, 'inheritance'>): Promise<AttemptResult[]> {
    return hash ? (await this.blobs.json(hash, inheritance)).results : [];
  }

  /** Copies in the agent's work for each attempt that is only to be graded again, less the earlier grading. */
  async carryEvidence({ id: runId, todo = [] }: RunRecord): Promise<void> {
    const carry = ({ from, ...id }: TodoEntry) => (from ? this.#carry({ runId, ...id }, from) : undefined);
    await pMap(todo, carry, { concurrency: storeConcurrency });
  }

  ending(runId: string): Promise<RunEnding | undefined> {
    // With a damaged ending the run counts as interrupted, and resuming it writes a new one.
    return readRecord(this.store, keys.ending(runId), runEnding).catch(unlessDamaged);
  }

  /** Rolls the results up into one object, so that a report need not fetch each, and records the end. */
  async end(runId: string, ending: Pick<RunEnding, 'state' | 'reason'>): Promise<AttemptResult[]> {
    const final = (await this.results(runId)).filter((result) => result.outcome !== 'error');
    await writeRecords(this.store, keys.rollup(runId), final);
    const record: RunEnding = { format: 1, ...ending, at: new Date().toISOString() };
    await this.store.put(keys.ending(runId), JSON.stringify(record));
    return final;
  }

  async reopen(runId: string): Promise<void> {
    await requireConditionalWrites(this.store);
    await this.store.delete(keys.ending(runId));
  }

  /** The concurrency and the cap in force: the suite's, unless an operator has changed them since. */
  async steering({ id, suite }: RunRecord): Promise<RunLimits> {
    const steered = await readRecord(this.store, keys.steering(id), runSteering);
    return {
      concurrency: steered?.concurrency ?? suite.concurrency,
      maxUsd: steered?.maxUsd ?? suite.maxUsd,
    };
  }

  /** Keeps an operator's change, so that it outlasts the workflow that was told of it. */
  async steer(run: RunRecord, { concurrency, maxUsd }: Partial<RunLimits>): Promise<void> {
    if (concurrency === undefined && maxUsd === undefined) return;
    const known = (await this.steering(run).catch(unlessDamaged)) ?? run.suite;
    const record = {
      format: 1,
      concurrency: concurrency ?? known.concurrency,
      maxUsd: maxUsd ?? known.maxUsd,
    };
    await this.store.put(keys.steering(run.id), JSON.stringify(record));
  }

  #readRun(runId: string): Promise<RunRecord | undefined> {
    const remedy = `Nothing else holds the run's suite: restore it from a backup, or delete ${keys.runs}${runId}/ from ${this.store.location}`;
    return readRecord(this.store, keys.run(runId), runRecord).catch((error: unknown) => {
      throw error instanceof DamagedRecord ? new DamagedRecord(error.key, error.why, remedy) : error;
    });
  }

  async #carry(ref: AttemptRef, from: string): Promise<void> {
    const endOf = (trace: TraceEvent[]) => trace.findLastIndex(({ type }) => type === 'finished');
    if (endOf(await readRecords(this.store, keys.trace(ref), traceEvent)) >= 0) return;
    const original = { ...ref, runId: from };
    const trace = await this.trace(original);
    if (endOf(trace) < 0) throw new Fault('permanent', `The store has lost ${keys.trace(original)}`);
    await writeTrace(this.store, ref, trace.slice(0, endOf(trace) + 1));
  }

  async #existing(candidates: string[]): Promise<string[]> {
    const found = await pMap(candidates, (key) => this.store.has(key), { concurrency: storeConcurrency });
    return candidates.filter((_, at) => found[at]);
  }

  /** A damaged result counts as missing: resuming the run grades the attempt again from its journal. */
  async #readResult(key: string): Promise<AttemptResult | undefined> {
    const result =
      this.#finals.get(key) ?? (await readRecord(this.store, key, attemptResult).catch(unlessDamaged));
    if (result && result.outcome !== 'error') this.#finals.set(key, result);
    return result;
  }

  async #inherited(runId: string): Promise<Map<string, AttemptResult>> {
    const hash = (await this.find(runId))?.inheritance;
    if (!hash) return new Map();
    const known = this.#inheritances.get(hash);
    if (known) return known;
    const results = await this.inheritance({ inheritance: hash });
    const byName = new Map(results.map((result) => [attemptName(result), result]));
    this.#inheritances.set(hash, byName);
    return byName;
  }
}

function inRunOrder(run: RunRecord, results: AttemptResult[]): AttemptResult[] {
  const by = (items: { id: string }[]) => {
    const places = new Map(items.map(({ id }, place) => [id, place]));
    return (a: string, b: string) => (places.get(a) ?? 0) - (places.get(b) ?? 0);
  };
  const byCase = by(run.cases);
  const byVariant = by(run.suite.variants);
  return results.sort(
    (a, b) => byCase(a.case, b.case) || byVariant(a.variant, b.variant) || a.attempt - b.attempt,
  );
}
