import { XMLParser } from 'fast-xml-parser';
import { endings, type TestResult, type TestStatus } from './test-result.js';

interface Element {
  '@name'?: string;
  '@classname'?: string;
  '@message'?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Element[];
  error?: Element[];
  skipped?: Element[];
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  htmlEntities: true,
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  stopNodes: ['*.system-out', '*.system-err', '*.failure', '*.error'],
});

/** No results when the XML is broken, as a runner that was killed leaves it. */
export function readJunit(xml: string): TestResult[] {
  try {
    return resultsIn(parser.parse(xml), []);
  } catch {
    return [];
  }
}

function resultsIn(element: Element, suites: string[]): TestResult[] {
  const tests = (element.testcase ?? []).map((test) => ({
    names: namesOf(test, suites),
    status: statusOf(test),
    message: (test.failure ?? test.error)?.[0]?.['@message']?.slice(0, 2000),
  }));
  const nested = (element.testsuite ?? []).flatMap((suite) => {
    const path = [...suites, suite['@name'] ?? ''];
    const inside = resultsIn(suite, path);
    const group = { names: endings(path, ' > '), status: statusOfGroup(inside), isGroup: true };
    return inside.length > 0 ? [...inside, group] : [];
  });
  return [...tests, ...nested, ...(element.testsuites ?? []).flatMap((root) => resultsIn(root, suites))];
}

/** node:test reports a test that has subtests only as a suite, so a suite can be listed like a test. */
function statusOfGroup(results: TestResult[]): TestStatus {
  if (results.some(({ status }) => status === 'failed')) return 'failed';
  return results.some(({ status }) => status === 'passed') ? 'passed' : 'skipped';
}

function statusOf(test: Element): TestStatus {
  if (test.failure || test.error) return 'failed';
  return test.skipped ? 'skipped' : 'passed';
}

function namesOf(test: Element, suites: string[]): string[] {
  const { '@name': name = '', '@classname': className = '' } = test;
  const owners = className.split('.');
  const nested = [...suites, name];
  return [
    ...(suites.length > 0 && className === 'test' ? endings(nested, ' > ') : []),
    ...endings([...owners, name], '.'),
    ...endings(nested, ' > '),
    ...endings(nested, ' '),
    `${className}::${name}`,
    `${className}#${name}`,
    `${className} > ${name}`,
    `${name} (${className})`,
  ];
}
