/** What a file is for, told from its path by the conventions of the common languages. */

const testName =
  /(?:^|\/)(?:test[_-][^/]*\.\w+|tests\.py|conftest\.py|[^/]+[._-](?:test|spec)\.\w+|[^/]+Tests?\.(?:java|kt|cs|scala))$/;
const testFolder = /^(?:.*?\/)??(?:tests?|__tests__|specs?|testdata)\//;
const prose = /\.(?:md|rst|adoc)$|(?:^|\/)(?:docs?\/.*\.txt|CHANGELOG|CHANGES|AUTHORS|NEWS)$/i;

export function isNamedAsTest(path: string): boolean {
  return testName.test(path);
}

/** The outermost folder of tests that holds a path, with its final slash. */
export function testFolderOf(path: string): string | undefined {
  return testFolder.exec(path)?.[0];
}

export function isTestFile(path: string): boolean {
  return isNamedAsTest(path) || testFolderOf(path) !== undefined;
}

export function isProse(path: string): boolean {
  return prose.test(path);
}
