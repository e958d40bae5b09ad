import { printable } from '../../../../../domain/report/text.js';
import { readCargoTest } from './cargo-test.js';
import { readGoLog, readGoTest } from './go-test.js';
import { readJestJson } from './jest-json.js';
import { readJunit } from './junit.js';
import { readPytestLog, readSympyLog, readUnittestLog } from './python-logs.js';
import { readTap } from './tap.js';
import type { TestResult } from './test-result.js';

/** No runner's line about one test is longer, and patterns are slow on the floods that tests can print. */
const longestLine = 4000;

const readers = [readGoTest, readGoLog, readCargoTest, readPytestLog, readUnittestLog, readSympyLog];

/** The tests in a report or a log. The formats share no line, so none has to be named. */
export function readResults(text: string): TestResult[] {
  if (/^\s*<(?:\?xml|testsuite)/.test(text)) return readJunit(text);
  const ofJest = readJestJson(text);
  if (ofJest) return ofJest;
  const indented = printable(text)
    .split('\n')
    .filter((line) => line.length <= longestLine)
    .map((line) => line.trimEnd());
  const lines = indented.map((line) => line.trimStart());
  return [...readers.flatMap((read) => read(lines)), ...readTap(indented)];
}
