import { XMLParser } from 'fast-xml-parser';
import { endings, type TestResult, type TestStatus } from './test-result.js';

interface Element {
  '@name'?: string;
  '@classname'?: string;
  '@message'?: string;
  '@file'?: string;
  '@type'?: string;
  '@status'?: string;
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
    title: titleOf(test),
    message: (test.failure ?? test.error)?.[0]?.['@message']?.slice(0, 2000),
  }));
  const nested = (element.testsuite ?? []).flatMap((suite) => {
    const path = [...suites, suite['@name'] ?? ''];
    const inside = resultsIn(suite, path);
    const group = { names: unescaped(endings(path, ' > ')), status: statusOfGroup(inside), isGroup: true };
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
  const skip = test.skipped?.[0]?.['@type'];
  // node:test gives a `todo` test that fails both elements.
  if (test.failure || test.error) return skip === 'todo' ? 'xfailed' : 'failed';
  if (skip === 'pytest.xfail') return 'xfailed';
  // GoogleTest and CTest mark a disabled test by an attribute alone.
  return test.skipped || /^(?:notrun|disabled|skipped)$/.test(test['@status'] ?? '') ? 'skipped' : 'passed';
}

/** jest-junit repeats the whole title as the class, and Mocha's reporter its last part. */
function titleOf({ '@name': name = '', '@classname': className = '' }: Element): string | undefined {
  return className !== '' && name.endsWith(className) ? name : undefined;
}

function namesOf(test: Element, suites: string[]): string[] {
  const { '@name': written = '', '@classname': className = '', '@file': file } = test;
  // Gradle writes a method as `adds()`, and Maven a parameterised one as `adds(int, int)[1]`.
  const method = written.replace(/^(\w+)\([\w\s,.$[\]]*\)(?=\[|$)/, '$1');
  const names = [...new Set([written, method])].flatMap((name) => {
    const nested = [...suites, name];
    return [
      ...(suites.length > 0 && className === 'test' ? endings(nested, ' > ') : []),
      ...ownersOf(className).map((owner) => `${owner}.${name}`),
      name,
      ...endings(nested, ' > '),
      ...(file ? [`${file}::${name}`] : []),
      `${name} (${className})`,
      `${name}(${className})`,
    ];
  });
  return unescaped(names);
}

/** Each ending of a Python module, a Java class with its `$Inner`, or a Go package's path. */
function ownersOf(className: string): string[] {
  return [className, ...[...className.matchAll(/[./$]/g)].map(({ index }) => className.slice(index + 1))];
}

/** node:test escapes a double quote twice. */
function unescaped(names: string[]): string[] {
  return names.map((name) => name.replaceAll('&quot;', '"'));
}
