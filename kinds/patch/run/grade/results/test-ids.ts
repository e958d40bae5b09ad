import { distance } from 'fastest-levenshtein';
import { withoutLine } from './cargo-test.js';
import { endings, type TestResult } from './test-result.js';

type Lookup = (id: string) => TestResult[];

/** Finds the results that an id in `failToPass` or `passToPass` stands for. The most exact reading that fits counts. */
export function testFinder(all: readonly TestResult[]): Lookup {
  const results = all.filter(({ unnamed }) => !unnamed);
  const exact = lookupBy(results, ({ names }) => names);
  const anyParameters = lookupBy(results, ({ names }) => names.map(withoutParameters));
  const loose = lookupBy(results, ({ names }) => [...names, ...names.map(withoutParameters)].map(loosely));
  const byTitle = lookupBy(results, ({ title }) => (title ? endings(loosely(title).split(' '), ' ') : []));
  // SWE-bench split pytest's lines at spaces, so `test[a b]` is listed as `test[a`.
  const cutOff: Lookup = (id) =>
    id.includes('[') ? results.filter(({ names }) => names.some((name) => name.startsWith(`${id} `))) : [];
  const lookups: Lookup[] = [exact, anyParameters, cutOff, (id) => loose(loosely(id))];
  return (id) => {
    const spellings = spellingsOf(id.trim());
    const withoutFile = spellings.map((spelling) => spelling.replace(leadingFile, ''));
    const readings: [Lookup[], string[]][] = [
      [lookups, spellings],
      [[...lookups, (each) => byTitle(loosely(each))], withoutFile],
    ];
    for (const [ways, ids] of readings) {
      for (const lookup of ways) {
        for (const spelling of ids) {
          const found = lookup(spelling);
          const tests = found.filter(({ isGroup }) => !isGroup);
          if (found.length > 0) return tests.length > 0 ? tests : found;
        }
      }
    }
    return [];
  };
}

/** The index is made on first use, since most ids are found by the first lookup. */
function lookupBy(results: readonly TestResult[], keysOf: (result: TestResult) => string[]): Lookup {
  const byKey = new Map<string, TestResult[]>();
  return (id) => {
    for (const result of byKey.size === 0 ? results : []) {
      for (const key of new Set(keysOf(result))) {
        const known = byKey.get(key);
        if (known) known.push(result);
        else byKey.set(key, [result]);
      }
    }
    return byKey.get(id) ?? [];
  };
}

/** A test's name stands for all of its parameters. */
function withoutParameters(name: string): string {
  return name.replace(/(?<=\w)\[.*\]$/s, '');
}

/** Runners and lists join the parts of a name in different ways, so here every way is a space. */
function loosely(name: string): string {
  return name.replace(/(?:::|\(\)|\s[>›»]\s|[\s./#$])+/g, ' ').trim();
}

/** Reports of JavaScript, Go and Rust mostly leave out the file that holds a test. */
const leadingFile = /^[^:>›]+?\.(?:[cm]?[jt]sx?|go|rs)(?:::|\s[>›|-]\s|:\s?)/;

function spellingsOf(id: string): string[] {
  // pytest's JUnit report has the file as a dotted module.
  const [, file, path = '', parameters = ''] = /^(?:\.\/)?([^:]+)\.py::([^[]*)(.*)$/s.exec(id) ?? [];
  const inside = path.split('::').filter((part) => part !== '()');
  const dotted = file ? [[...file.split('/'), ...inside].join('.') + parameters] : [];
  // Go writes a subtest's spaces as underscores, and node:test drops a line break.
  return [...new Set([id, ...dotted, id.replaceAll(' ', '_'), id.replaceAll('\n', ''), withoutLine(id)])];
}

/** The names of the few tests that an id which matches none is most like. */
export function nearestIds(id: string, results: readonly TestResult[]): string[] {
  const wanted = loosely(id);
  const nearestFirst = (names: string[]) =>
    names.map((name) => ({ name, edits: distance(wanted, loosely(name)) })).sort((a, b) => a.edits - b.edits);
  const tests = results.filter(({ unnamed, isGroup }) => !unnamed && !isGroup);
  const best = tests.flatMap(({ names }) => nearestFirst(names)[0]?.name ?? []);
  return nearestFirst([...new Set(best)])
    .slice(0, 3)
    .map(({ name }) => name);
}
