import { printable } from '../../report/text.js';
import { readGoTest } from './go-test.js';
import { readJunit } from './junit.js';
import { readPytestLog, readSympyLog, readUnittestLog } from './python-logs.js';
import type { TestResult } from './test-result.js';

/** No runner's line about one test is longer, and patterns are slow on the floods that tests can print. */
const longestLine = 4000;

/** The tests in a report or a log. The formats share no line, so none has to be named. */
export function readResults(text: string): TestResult[] {
  if (/^\s*<(?:\?xml|testsuite)/.test(text)) return readJunit(text);
  const lines = printable(text)
    .split('\n')
    .filter((line) => line.length <= longestLine)
    .map((line) => line.trim());
  return [readGoTest, readPytestLog, readUnittestLog, readSympyLog].flatMap((read) => read(lines));
}
