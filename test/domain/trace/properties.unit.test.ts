import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Journal, readTrace, writeTrace } from '../../../adapters/store/journal.js';
import { openStore } from '../../../adapters/store/open-store.js';
import { traceText } from '../../../clients/render/trace.js';
import { type NewEvent, type TraceEvent, traceEvent } from '../../../domain/trace/events.js';
import { Redactor } from '../../../domain/trace/redactor.js';
import { totalsOf } from '../../../domain/trace/totals.js';
import { folders } from '../../adapters/sandbox/scene.js';

fc.configureGlobal({ seed: 20_260_101, numRuns: 200 });

const folder = folders();
const ref = { runId: 'r', case: 'a', variant: 'v', attempt: 1 };
const awkward = [
  '\n',
  '\r',
  '\0',
  '\x07',
  '\b',
  '\x1b',
  '\x1b[31m',
  '\x1b]0;x\x07',
  '\x9b',
  '\x85',
  '\u2028',
  '\u202e',
  '\ud800',
  '\ufeff',
  '\n#1 [0ms] Note',
  '"',
  '\\',
];
const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: 'binary', maxLength: 3 })),
  maxLength: 6,
});

/** Every kind of event that a journal is given. `id` is for ids and the names of fields. */
function events(text: fc.Arbitrary<string>, id = text): fc.Arbitrary<NewEvent[]> {
  const plain = { noNullPrototype: true };
  const key = fc.oneof(fc.constantFrom('key', 'id', 'type', 'role', 'providerOptions'), id);
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 2 },
      text,
      fc.nat(),
      fc.constant(null),
      fc.array(tie('json'), { maxLength: 2 }),
      fc.dictionary(key, tie('json'), { maxKeys: 2, ...plain }),
    ),
  }));
  const ms = fc.nat(10_000);
  const tokens = fc.record({ input: ms, output: ms, cacheRead: ms, cacheWrite: ms }, plain);
  const bill = {
    model: text,
    text,
    tokens,
    usd: fc.option(
      fc.nat(64).map((n) => n / 64),
      { freq: 10 },
    ),
    ms,
  };
  const event = (type: string, fields: object) => fc.record({ type: fc.constant(type), ...fields }, plain);
  const call = fc.record({ id, name: text, input: json }, plain);
  const part = fc.record(
    { type: fc.constant('tool-call'), toolCallId: id, toolName: text, input: json },
    plain,
  );
  const message = fc.record(
    { role: fc.constant('assistant'), content: fc.array(part, { maxLength: 1 }) },
    plain,
  );
  const any = fc.oneof(
    event('try_started', { worker: text, resumed: fc.boolean() }),
    event('prompt', { role: fc.constantFrom('system', 'user'), text }),
    event('model_call', { ...bill, reasoning: text, toolCalls: fc.array(call, { maxLength: 2 }), message }),
    event('tool_result', { callId: id, name: text, input: json, output: text, isError: fc.boolean(), ms }),
    event('wait', { reason: text, ms }),
    event('output', { source: text, text }),
    event('note', { text }),
    event('finished', {
      answer: text,
      stop: fc.record({ reason: fc.constant('crashed'), detail: text }, plain),
      evidence: json,
    }),
    event('judge_call', { ...bill, purpose: text, key: id, system: text, prompt: text }),
  );
  return fc.array(any, { maxLength: 20, size: 'max' }) as fc.Arbitrary<NewEvent[]>;
}

const traces = events(anyText).map((list): TraceEvent[] =>
  list.map((event, seq) =>
    traceEvent.parse({ ...event, format: 1, seq, try: 1, at: '2026-01-01T00:00:00Z', clockMs: seq }),
  ),
);

test('any events come back whole and in order, wherever the journal is captured and reopened', async () => {
  const holds = fc.asyncProperty(
    events(anyText),
    fc.nat(20),
    fc.nat(20),
    async (written, captureAt, reopenAt) => {
      const store = await openStore(folder(), {});
      const open = () => Journal.open(store, ref, new Redactor({}), new AbortController().signal);
      const capture = async () => writeTrace(store, ref, await readTrace(store, ref));
      for (const batch of [written.slice(0, reopenAt), written.slice(reopenAt)]) {
        const journal = await open();
        const appends = batch.map((event) => journal.append(event));
        await Promise.all([...appends, appends[captureAt]?.then(capture)]);
      }
      const trace = await readTrace(store, ref);
      expect(trace.map(({ format, seq, try: _, at, clockMs, ...event }) => event)).toEqual(written);
      expect(trace.map(({ seq }) => seq)).toEqual([...written.keys()]);
      await capture();
      expect(await readTrace(store, ref)).toEqual(trace);
    },
  );
  await fc.assert(holds, { numRuns: 15 });
});

test('totals are the sums over every try, and one unknown price makes the cost unknown', () => {
  const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
  const holds = fc.property(traces, (trace) => {
    const totals = totalsOf(trace);
    for (const [payer, type] of [
      ['agent', 'model_call'],
      ['judge', 'judge_call'],
    ] as const) {
      const calls = trace.flatMap((event) => (event.type === type && 'tokens' in event ? [event] : []));
      const prices = calls.flatMap(({ usd }) => usd ?? []);
      expect(totals[payer]).toMatchObject({
        calls: calls.length,
        usd: prices.length < calls.length ? null : sum(prices),
      });
      for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) {
        expect(totals[payer][kind]).toBe(sum(calls.map(({ tokens }) => tokens[kind])));
      }
      expect(totals[payer].replayed).toBeLessThanOrEqual(totals[payer].input);
    }
    expect(totals.waitedMs).toBe(sum(trace.map((event) => (event.type === 'wait' ? event.ms : 0))));
    const graded = trace.reduce((count, event) => {
      return event.type === 'try_started' && !event.resumed
        ? 0
        : count + Number(event.type === 'tool_result');
    }, 0);
    expect(totals.toolCalls).toBe(graded);
  });
  fc.assert(holds);
});

test('no secret survives, under whatever key an agent puts it', () => {
  const secret = 'made-up-0123456789';
  const redactor = new Redactor({ SOME_KEY: secret, LONGER_TOKEN: `${secret}.and-more` });
  const leaky = fc.string({
    unit: fc.constantFrom(secret, `${secret}.and-more`, 'made-up-', 'x', '\n'),
    maxLength: 3,
  });
  const holds = fc.property(events(leaky, fc.constant('call-1')), (written) => {
    for (const event of written) {
      const clean = redactor.event(event, ['', 'x']);
      expect(JSON.stringify(clean)).not.toMatch(/0123456789|and-more/);
      expect(clean.type).toBe(event.type);
    }
  });
  fc.assert(holds);
});

test("a rendered trace has no terminal controls, and no text of an agent's passes for a step", () => {
  const holds = fc.property(traces, anyText, fc.boolean(), (events, text, full) => {
    const shown = traceText({ ...ref, case: text, events, left: { [text]: text } }, { full });
    expect(shown).not.toMatch(/[^\P{Cc}\n\t]|[\p{Cs}\u202e]/u);
    expect(shown.split('\n').filter((line) => /^\S/.test(line))).toHaveLength(events.length + 2);
  });
  fc.assert(holds);
});
