import { endings, type TestResult } from './test-result.js';

const statuses = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' } as const;

const testLine = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\.(?: (.*))?$/;
const statusLine = /^(ok|FAILED|ignored)(?:, .*| <[\d.]+s>)?$/;

/** `cargo test`. With --nocapture, a test's output comes between its name and its status. */
export function readCargoTest(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  let crate: string[] = [];
  let running: TestResult | undefined;
  // What follows the list of tests is their own output.
  let isListing = false;
  for (const line of lines) {
    const binary = /^Running .*\/deps\/(\w+)-[0-9a-f]+\)?$/.exec(line)?.[1];
    if (binary || line.startsWith('Doc-tests ')) crate = binary ? [binary] : [];
    if (/^running \d+ tests?$/.test(line)) isListing = true;
    if (/^(?:failures:$|successes:$|test result: )/.test(line)) isListing = false;
    if (!isListing) continue;
    const [, name, rest = line] = testLine.exec(line) ?? [];
    if (name) {
      running = { names: endings([...crate, ...withoutLine(name).split('::')], '::'), status: 'failed' };
      results.push(running);
    }
    const word = statusLine.exec(rest)?.[1] as keyof typeof statuses | undefined;
    if (running && word) {
      running.status = statuses[word];
      running = undefined;
    }
  }
  return results;
}

/** A doc test is named by its line, which any patch above it moves. */
export function withoutLine(name: string): string {
  return name.replace(/ \(line \d+\)$/, '');
}
