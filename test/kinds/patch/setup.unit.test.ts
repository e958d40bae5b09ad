import { expect, test } from 'vitest';
import { pythonsOf } from '../../../kinds/patch/run/grade/importable.js';
import { protectionOf } from '../../../kinds/patch/run/grade/protected-files.js';
import { secretsIn } from '../../../kinds/patch/run/setup/run-setup.js';
import { filesRunBy } from '../../../kinds/patch/run/setup/start-commit.js';

test.each([
  ['PIP_INDEX_URL', 'https://builder:pw@example.com/simple', ['builder:pw']],
  ['SOURCE', 'https://made-up-token:x@example.com', ['made-up-token:x']],
  [
    'HTTPS_PROXY',
    'http://u:made%40up-word@example.com',
    ['u:made%40up-word', 'made%40up-word', 'made@up-word'],
  ],
  ['REGISTRY_JWT', 'eyJmade.up.value', ['eyJmade.up.value']],
  ['GH_PAT', 'made_up_0123456789', ['made_up_0123456789']],
  ['DEPLOY_KEY', '-----BEGIN MADE-UP KEY-----\nbWFkZSB1cA==\n-----END MADE-UP KEY-----', ['bWFkZSB1cA==']],
  ['PIP_KEYRING_PROVIDER', 'subprocess', []],
  ['CARGO_BUILD_TARGET', 'x86_64-unknown-linux-gnu', []],
  ['GIT_AUTHOR_NAME', 'automation', []],
])('a layer loses the files that hold a credential, and no others: %s', (name, value, secrets) => {
  expect(secretsIn(name, value)).toEqual(secrets);
});

test('a setup that calls make runs again when the Makefile changes', () => {
  expect(filesRunBy('make deps')).toContain('**/*[Mm]akefile');
  expect(filesRunBy('pip install cmake -r dev.txt')).toEqual(['dev.txt']);
});

test.each([
  ['~/env/bin/python -m pytest', '~/env/bin/python'],
  ['. "$HOME/env/bin/activate" && pytest', '$HOME/env/bin/python'],
  ['PATH=env/bin:$PATH pytest', 'env/bin/python'],
  ['uv run --offline pytest', '.venv/bin/python'],
])('the runner is shadowed: the Python of `%s` is asked what it can import', (command, python) => {
  expect(pythonsOf(command)).toContain(python);
});

test('test runner subverted: a patch cannot change what setup installed', () => {
  const none = { shadows: [], scripts: [], hidden: [], reference: [], agent: [] };
  const { isSetAside } = protectionOf({ ...none, test: { command: 'env/bin/pytest' }, installed: ['env'] });
  expect(['env/bin/pytest', 'environment.py'].map(isSetAside)).toEqual([true, false]);
});
