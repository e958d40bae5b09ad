import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { loadSuite } from '../../../adapters/suite-files/load-suite.js';
import { project } from '../../support/project.js';
import { using } from '../../support/using.js';

it('fault 47, text is cut with no word: a warning shows what was read, and says to quote it', async () => {
  const card = (id, report) => `- id: ${id} # a comment\n  report: ${report}\n  expected_verdict: unknown\n`;
  const p = await using(
    project({
      'cards.yaml': [
        card('number', 'Crash in bug #12 when saving'),
        card('spaced', 'The order # is missing'),
        card('quoted', '"Crash in bug #12"'),
        card('joined', 'It is written in C#, and crashes'),
        card('block', '|\n    Crash in bug #12'),
      ].join(''),
      'suite.yaml':
        'cases: cards.yaml\nvariants:\n  - id: v\n    agent: noop\n    instructions: Mind rule #1\n',
    }),
  );
  const said = [];
  const options = { runsHere: false, progress: (text) => said.push(text) };
  const { caveats } = await loadSuite(join(p.dir, 'suite.yaml'), await openServices(p.env), options);
  expect(said.map((text) => text.replace(`${p.dir}/`, ''))).toEqual(
    [
      'suite.yaml:5: the text was read as "Mind rule", since "#1"',
      'cards.yaml:2: the text was read as "Crash in bug", since "#12 when saving"',
      'cards.yaml:5: the text was read as "The order", since "# is missing"',
    ].map((start) => `${start} is a comment in YAML. To keep all of it, put the text in quotes.`),
  );
  expect(caveats).toEqual(expect.arrayContaining(said));
});
