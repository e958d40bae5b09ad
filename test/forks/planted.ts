/** Agents with planted causes of failure, for the tests of `explain` and for bench/explain.mjs. */
import { xoroshiro128plus } from 'pure-rand';
import { searchState } from '../../domain/explain/step-search.js';
import { caseOf, shell } from '../pipeline/scene.js';

export function seeded(seed) {
  const generator = xoroshiro128plus(seed);
  generator.unsafeJump();
  return () => (generator.unsafeNext() >>> 0) / 2 ** 32;
}

/** For `tinyCases` whose ids start with their cause, under a budget of two model calls. */
export function withCauses(random) {
  const fix = shell('echo right > answer.txt');
  const done = { text: 'Done.' };
  return (request) => {
    const steps = {
      lost: () => (request.messages[0].text.includes('answer.txt') ? [fix] : []),
      slow: () => [shell('true'), shell('true'), fix],
      random: () => (request.turn === 0 && random() < 0.5 ? [fix] : []),
      hopeless: () => [],
    }[caseOf(request).replace(/\d+$/, '')]();
    return steps[request.turn] ?? done;
  };
}

/** Task cases in which `withFatalStep` goes wrong at the call that the prompt names. */
export function fatalCases(steps) {
  return steps.map((step) => ({ id: `at${step}`, prompt: `Fatal: ${step}`, expect: { equals: 'right' } }));
}

/**
 * Makes `calls` calls, of a tool that there is not, so that no sandbox is needed. At the fatal one it takes a wrong
 * turn whenever `errs()`, and from that it never recovers.
 */
export function withFatalStep(calls, errs) {
  return ({ turn, messages }) => {
    const isLost = messages.some(({ text }) => text.includes('wrong_turn'));
    const isFatal = messages[0].text === `Fatal: ${turn + 1}` && errs();
    if (turn + 1 === calls) return { text: isLost || isFatal ? 'wrong' : 'right' };
    return { toolCalls: [{ name: isFatal ? 'wrong_turn' : 'think', input: {} }] };
  };
}

/** One whole search of a trace of 30 calls, where `rateAt` gives the chance of passing with so many kept. */
export function simulateSearch(rateAt, random) {
  const made = [];
  const others = [0, 0, 0].filter(() => random() < rateAt(0)).length;
  for (;;) {
    const now = searchState(30, { passes: others + 1, scored: 4 }, made);
    if (now.state !== 'open') return { ...now, made, calls: made.reduce((sum, { at }) => sum + 30 - at, 0) };
    made.push(
      ...now.next.map((each) => ({ ...each, outcome: random() < rateAt(each.at) ? 'pass' : 'fail' })),
    );
  }
}
