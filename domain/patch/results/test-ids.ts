import type { TestResult } from './test-result.js';

/** Finds the results that an id in `failToPass` or `passToPass` stands for. */
export function testFinder(results: readonly TestResult[]): (id: string) => TestResult[] {
  const byName = new Map<string, TestResult[]>();
  for (const result of results) {
    for (const name of new Set(result.names.flatMap(withoutParameters))) {
      const known = byName.get(name);
      if (known) known.push(result);
      else byName.set(name, [result]);
    }
  }
  const startingWith = (start: string) =>
    results.filter(({ names }) => names.some((name) => name.startsWith(start)));
  return (id) => {
    for (const spelling of spellingsOf(id.trim())) {
      const found = byName.get(spelling) ?? (isCutOff(spelling) ? startingWith(`${spelling} `) : []);
      const tests = found.filter(({ isGroup }) => !isGroup);
      if (found.length > 0) return tests.length > 0 ? tests : found;
    }
    return [];
  };
}

/** A test's name stands for all of its parameters. */
function withoutParameters(name: string): string[] {
  return [name, name.replace(/(?<=\w)\[.*\]$/s, '')];
}

/** SWE-bench split pytest's lines at spaces, so `test[a b]` is listed as `test[a`. */
function isCutOff(id: string): boolean {
  return id.includes('[');
}

/** From the most exact to the least. */
function spellingsOf(id: string): string[] {
  const [, path = '', parameters = ''] = /^([^[]*)(.*)$/s.exec(id) ?? [];
  const [file = '', ...inside] = path.split('::').filter((part) => part !== '()');
  // Go writes a subtest's spaces as underscores.
  if (inside.length === 0) return [id, id.replaceAll(' ', '_'), id.replace(/^\S+\.[cm]?[jt]sx? > /, '')];
  // pytest's JUnit report has the file as a dotted module. node:test's leaves the file out.
  const module = file.replace(/^\.\/|\.py$/g, '').replaceAll('/', '.');
  const bare = /\.[cm]?[jt]sx?$/.test(file) ? [inside.join(' > ') + parameters] : [];
  return [id, [module, ...inside].join('.') + parameters, ...bare];
}
