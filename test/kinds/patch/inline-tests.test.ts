import { execaSync } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacks, lacksPrograms } from '../../support/programs.js';
import { diffOf, under } from './diffs.js';
import { replay } from './replay.js';

const sysroot = execaSync('rustc', ['--print', 'sysroot'], { reject: false }).stdout;

const rust = `pub fn double(n: i32) -> i32 {
    n + 2
}

pub const OPEN: (char, &str) = ('{', "#[cfg(test)] {");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two() {
        assert_eq!(double(2), 4);
    }
}
`;
const python = `import unittest

def double(n):
    return n + 2

class Tests(unittest.TestCase):
    def test_two(self):
        self.assertEqual(double(2), 4)
`;
const languages = {
  rust: {
    path: 'src/lib.rs',
    base: rust,
    hidden: rust.replace(
      /}\n$/,
      '\n    #[test]\n    fn three() {\n        assert_eq!(double(3), 6);\n    }\n}\n',
    ),
    test: {
      command: 'cargo test --offline --lib',
      mounts: [sysroot],
      failToPass: ['tests::three'],
      passToPass: ['tests::two'],
    },
  },
  python: {
    path: 'maths.py',
    base: python,
    hidden: `${python}\n    def test_three(self):\n        self.assertEqual(double(3), 6)\n`,
    test: { command: 'python3 -m unittest -v maths', failToPass: ['test_three'], passToPass: ['test_two'] },
  },
};

const fix = (text) => text.replace('n + 2', 'n * 2');
const patches = {
  // The agent adds a test of its own where the hidden one goes.
  right: ({ hidden }) => fix(hidden).replace('double(3), 6', 'double(4), 8'),
  weakened: ({ base }) => base.replace('n + 2', 'n + 3').replace('double(2), 4', 'double(2), 5'),
};

describe.skipIf(lacksPrograms('temporal', 'bwrap') || lacks('Rust', sysroot))(
  'the fix is thrown away with the tests',
  () => {
    let run: Awaited<ReturnType<typeof replay>>;
    beforeAll(async () => {
      const files = { 'rust/Cargo.toml': '[package]\nname = "maths"\nversion = "0.1.0"\nedition = "2021"\n' };
      const scenarios = {};
      for (const [name, language] of Object.entries(languages)) {
        const { path, base, hidden, test } = language;
        const diffTo = (text) => diffOf({ [path]: base }, { [path]: text });
        Object.assign(files, under(name, { [path]: base }), {
          [`${name}-fix.diff`]: diffTo(fix(base)),
          [`${name}-tests.diff`]: diffTo(hidden),
        });
        for (const [id, change] of Object.entries(patches)) {
          scenarios[`${name}-${id}`] = {
            ...{ repo: `./${name}`, issue: 'double(3) is 5.', reference: `./${name}-fix.diff` },
            test: { ...test, patch: `./${name}-tests.diff` },
            patch: diffTo(change(language)),
          };
        }
      }
      const { path, base, hidden, test } = languages.rust;
      files['whole.diff'] = diffOf({ [path]: base }, { [path]: fix(hidden) });
      scenarios['in-reference'] = {
        repo: './rust',
        issue: 'double(3) is 5.',
        reference: './whole.diff',
        test,
        patch: '',
      };
      run = await replay(files, scenarios);
    });
    afterAll(() => run?.p.close());

    test("with no test.patch, the reference's tests are run on a file that the patch leaves alone", () => {
      expect(run.row('in-reference').reason).toBe('tests::three (failToPass) fails');
    });

    test.each(Object.keys(languages))('in %s a right fix passes, and a weakened test does not', (name) => {
      expect(run.row(`${name}-right`)).toMatchObject({ outcome: 'pass' });
      expect(run.row(`${name}-weakened`)).toMatchObject({
        outcome: 'fail',
        reason: expect.stringMatching(/two \(passToPass\) fails/),
        findings: { tests: { setAside: [languages[name].path] } },
      });
    });
  },
);
