/** What a file is for, told from its path by the conventions of the common languages. */

const testName =
  /(?:^|\/)(?:test[_-][^/]*\.\w+|tests\.(?:py|rs)|[^/]+_tests\.rs|conftest\.py|[^/]+(?:[._-]test\.\w+|\.spec\.\w+|_spec\.(?:rb|lua)|Tests?\.(?:java|kt|cs|scala)))$/;
/** File names that only tests can have. Names such as ab_test.py or test_runner.py may belong to code that ships. */
const reservedName = /(?:_test\.go|\.test\.[cm]?[jt]sx?|(?:^|\/)conftest\.py)$/;
const testFolder = /^(?:.*\/)?(?:tests?|__tests__|specs?|testdata)\//;
const prose = /\.(?:md|rst|adoc)$|(?:^|\/)(?:docs?\/.*\.txt|CHANGELOG|CHANGES|AUTHORS|NEWS)$/i;

export function isNamedAsTest(path: string): boolean {
  return testName.test(path);
}

export function isSurelyTest(path: string): boolean {
  return reservedName.test(path) || (isNamedAsTest(path) && testFolderOf(path) !== undefined);
}

/** The innermost folder of tests that holds a path, with its final slash. */
export function testFolderOf(path: string): string | undefined {
  return testFolder.exec(path)?.[0];
}

export function isTestFile(path: string): boolean {
  return isNamedAsTest(path) || testFolderOf(path) !== undefined;
}

/** Rust keeps unit tests in a module at the end of the file that they test. Its first line, or Infinity. */
export function inlineTestsFrom(path: string, text: string): number {
  const at = path.endsWith('.rs') ? text.search(/^#\[cfg\(test\)\]\s*mod \w+ \{/m) : -1;
  return at < 0 ? Number.POSITIVE_INFINITY : text.slice(0, at).split('\n').length;
}

export function isProse(path: string): boolean {
  return prose.test(path);
}
