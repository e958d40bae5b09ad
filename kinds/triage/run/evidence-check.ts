import { z } from 'zod';
import { type ExpectedEvidence, hasMatcher, type TriageCase } from '../schema/case.js';
import type { TriageFindings } from '../schema/findings.js';
import { type CheckedCitation, isFrom, lineShowing, type Observation } from './observations.js';

/** The rules need the judge, and there is none or it gave nothing valid. */
export class Undecided extends Error {}

/** The judge's reply: one entry for each piece of evidence that it was asked about, in order. */
export function evidenceReading(count: number) {
  const item = z.object({
    reason: z.string(),
    reached: z.boolean(),
    steps: z.array(z.int()),
    cited: z.boolean(),
  });
  return z.object({ evidence: z.array(item).length(count), citesOtherTables: z.boolean() });
}

export type EvidenceReading = z.infer<ReturnType<typeof evidenceReading>>;

/** Throws `Undecided` where it cannot say. */
export type ReadEvidence = (
  asked: ExpectedEvidence[],
  observations: Observation[],
) => Promise<EvidenceReading>;

type Standing = Omit<TriageFindings['evidence'][number], 'text' | 'source'>;

/** How an attempt stands with a card's expected evidence. The judge is asked once, and only if code cannot say. */
export class EvidenceCheck {
  readonly #standings = new Map<ExpectedEvidence, Standing>();
  readonly #required: ExpectedEvidence[];
  #reading: EvidenceReading | undefined;

  constructor(
    private readonly card: TriageCase,
    private readonly citations: CheckedCitation[],
    private readonly observations: Observation[],
    private readonly judge: ReadEvidence,
  ) {
    this.#required = card.evidence.filter(({ optional }) => !optional);
    for (const item of card.evidence) {
      if (hasMatcher(item)) this.#standings.set(item, this.#matched(item));
      else if (observations.length === 0)
        this.#standings.set(item, { cited: false, reached: false, steps: [] });
    }
  }

  isCited(): Promise<boolean> {
    return this.#all('cited');
  }

  /** Even where a card requires no evidence, an agent that looked at nothing has not reached it. */
  async isReached(): Promise<boolean> {
    return this.observations.length > 0 && this.#all('reached');
  }

  async citesOtherTables(): Promise<boolean> {
    const rows = this.citations.map(({ found }) => found.filter(({ tables }) => tables.length > 0));
    const named = this.card.evidence.filter(({ table }) => table);
    const isOther = (places: Observation[]) =>
      places.length > 0 && !places.some((place) => named.some((item) => isFrom(item, place)));
    if (!rows.some(isOther)) return false;
    // Evidence in words alone may lie in any table, and only the judge can tell which.
    const isVague = (item: ExpectedEvidence) =>
      !hasMatcher(item) && !item.table && (item.source ?? 'database') === 'database';
    return this.#required.some(isVague) ? (await this.#read()).citesOtherTables : true;
  }

  findings(): TriageFindings['evidence'] {
    return this.card.evidence.map((item) => ({
      text: item.text,
      source: item.source,
      steps: [],
      ...this.#standings.get(item),
    }));
  }

  async #all(how: 'cited' | 'reached'): Promise<boolean> {
    const standings = () => this.#required.map((item) => this.#standings.get(item)?.[how]);
    if (!standings().includes(false) && standings().includes(undefined)) await this.#read();
    return standings().every(Boolean);
  }

  #matched(item: ExpectedEvidence): Standing {
    const shows = (observation: Observation) => lineShowing(item, observation) !== undefined;
    const seen = this.observations.filter(shows);
    const cited = this.citations.some(({ found }) => found.some(shows));
    return { cited, reached: cited || seen.length > 0, steps: seen.flatMap(({ step }) => step ?? []) };
  }

  async #read(): Promise<EvidenceReading> {
    if (this.#reading) return this.#reading;
    const asked = this.card.evidence.filter((item) => !hasMatcher(item));
    this.#reading = await this.judge(asked, this.observations);
    const exists = (seq: number) => this.observations.some(({ step }) => step === seq);
    for (const [index, { cited, reached, steps }] of this.#reading.evidence.entries()) {
      const item = asked[index];
      if (item) this.#standings.set(item, { cited, reached: reached || cited, steps: steps.filter(exists) });
    }
    return this.#reading;
  }
}
