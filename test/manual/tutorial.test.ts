import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { repository } from '../kinds/patch/import-git/repository.js';
import { lacksPrograms } from '../support/programs.js';
import { project } from '../support/project.js';
import { scriptedModel } from '../support/scripted-model.js';
import { using } from '../support/using.js';

const blocks = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)];

/** Each is a function with its bug, its fix, the commit's message, and a call that shows the difference. */
const bugs = {
  shipping: ['total > 50', 'total >= 50', 'An order of exactly 50 is charged for shipping', 50],
  empty: ['total < 0', 'total <= 0', 'A basket worth nothing is not seen as empty', 0],
  review: ['total > 9000', 'total > 900', 'Large orders go out with no review', 1000],
  whole: ['total % 1 > 0', 'total % 1 === 0', 'Whole amounts are shown with decimals', 3],
};
const source = (body) => `module.exports = (total) => ${body};\n`;

function shop(dir) {
  const { commit } = repository(dir);
  const broken = Object.entries(bugs).map(([name, [bug]]) => [`${name}.js`, source(bug)]);
  commit('Start', { 'package.json': '{"scripts": {"test": "node --test"}}', ...Object.fromEntries(broken) });
  for (const [name, [, fix, message, total]] of Object.entries(bugs)) {
    const check = `require('node:test')('${name}', () => require('node:assert')(require('../${name}')(${total})));\n`;
    commit(message, { [`${name}.js`]: source(fix), [`test/${name}.test.js`]: check });
  }
}

/** Told to be quick, it answers without making the fix. */
function agent({ system, messages, turn }) {
  const [name, [old, fix]] = Object.entries(bugs).find(([, [, , message]]) =>
    messages[0].text.includes(message),
  );
  if (turn > 0 || system.includes('quick')) return { text: 'Done.' };
  return { toolCalls: [{ name: 'edit_file', input: { path: `${name}.js`, old, new: fix } }] };
}

/** The tarball that RETRIAL_TEST_PACKAGE names is installed as a user would. That takes minutes, so by default this checkout stands in. */
async function install(p, cwd) {
  const { RETRIAL_TEST_PACKAGE: tarball } = process.env;
  if (tarball) return execa('npm', ['install', '--save-dev', resolve(tarball)], { cwd });
  const main = resolve('dist/clients/cli/main.js');
  await p.write({ 'bin/npx': `#!/bin/sh\nshift\nexec ${process.execPath} ${main} "$@"\n` });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve('.'), join(cwd, 'node_modules/retrial'));
}

/** Commit ids depend on git's settings. */
const shapeOf = (text) =>
  text
    .replace(/\b[0-9a-f]{7}\b/g, '#')
    .replace(/\s+/g, ' ')
    .trim();

test.skipIf(lacksPrograms('temporal', 'bwrap'))(
  "the tutorial's commands work, and print what it shows",
  { timeout: 900_000 },
  async () => {
    const model = await using(scriptedModel(agent));
    const p = await using(project());
    const cwd = join(p.dir, 'shop');
    shop(cwd);
    await install(p, cwd);
    const env = { ...p.env, PATH: `${p.dir}/bin:${p.env.PATH}` };
    let printed = '';
    const exitCodes = [];
    for (const [, language, text] of blocks) {
      if (language === 'sh') {
        const { all, exitCode } = await execa('sh', ['-ec', text], {
          cwd,
          env,
          extendEnv: false,
          all: true,
          reject: false,
        });
        printed = all;
        exitCodes.push(exitCode);
      } else if (language === 'yaml') {
        const file = join(cwd, 'evals/suite.yaml');
        const models = { main: { ...model.spec(), price: { input: 3, output: 15 } } };
        writeFileSync(file, stringify({ ...parse(readFileSync(file, 'utf8')), ...parse(text), models }));
      } else if (language === 'text') {
        for (const line of text.split('\n')) expect(shapeOf(printed)).toContain(shapeOf(line));
      }
    }
    expect(exitCodes.filter(Boolean)).toEqual([3]);
  },
);
