/** What a file is for, told from the conventions of its path. */
export const roles = ['source', 'test', 'docs', 'vendored', 'other'] as const;

export type Role = (typeof roles)[number];

const code =
  /\.(?:go|[cm]?[jt]sx?|py[ix]?|rs|java|kts?|scala|groovy|[ch](?:pp|xx)?|cc|hh|cu|mm?|cs|fs|swift|rb|php|pl|pm|lua|dart|exs?|erl|clj|hs|ml|r|jl|zig|sh|vue|svelte)$/i;

/** The first that matches decides. */
const conventions: [Role, RegExp][] = [
  [
    'vendored',
    /(?:^|\/)(?:_?vendor(?:ed)?|third[_-]?party|node_modules)\/|(?:\.pb|_pb2|\.min)\.\w+$|[._]generated[._]/i,
  ],
  [
    'test',
    /^test(?:ing)?\/|(?:^|\/)(?:tests|__tests__|specs?|e2e|testdata|fixtures|__fixtures__|__snapshots__)\//i,
  ],
  // Python and Go find tests by file name, and an inner package called `test` is a library for writing them.
  ['test', /\/test(?:ing)?\/(?!.*\.(?:py|go)$)/i],
  [
    'test',
    /(?:^|\/)(?:test_[^/]*|tests|conftest)\.\w+$|[._-](?:tests?|spec|unittest)\.\w+$|[a-z]Tests?\.\w+$/,
  ],
  [
    'docs',
    /\.(?:mdx?|rst|adoc|txt)$|(?:^|\/)(?:docs?|documentation|examples?|samples|tutorials?|bench(?:marks?|es)?)\//i,
  ],
  ['source', code],
];

export function roleOf(path: string): Role {
  // Folders below src/main are the names of packages, such as com/example.
  const telling = path.replace(/((?:^|\/)src\/main\/).*\//, '$1');
  return conventions.find(([, pattern]) => pattern.test(telling))?.[0] ?? 'other';
}
