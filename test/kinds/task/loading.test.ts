import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { localContext } from '../../../activities/context.js';
import { gradersProvider } from '../../../activities/grade/grader-program.js';
import { openServices } from '../../../adapters/services.js';
import { gradeTask } from '../../../kinds/task/run/grade.js';
import { folderWith, load, refusal } from '../../adapters/suite-files/load.js';

const template = { id: '{{id}}', prompt: '{{question}}', expect: { equals: '{{answer}}' } };
const suiteOf = (cases, more = {}) => ({
  cases,
  sandbox: 'none',
  variants: [{ id: 'floor', agent: 'noop' }],
  ...more,
});
const withRows = (name, content, more = {}) =>
  folderWith({ [name]: content, 'suite.yaml': suiteOf(name, { template, ...more }) });
const withTask = (task, more = {}, files = {}) =>
  folderWith({ ...files, 'task.yaml': task, 'suite.yaml': suiteOf('task.yaml', more) });
const read = async (folder) =>
  (await load(folder)).tasks.map(({ id, prompt, checks }) => [id, prompt, checks[0].expected]);

describe('rows', () => {
  const rows = [
    ['007', 'Say "hi", {{answer}} & <b>', '0.50'],
    ['b', 'Two\nlines; one cell', 'café'],
  ];
  const clean =
    'id,question,answer\n007,"Say ""hi"", {{answer}} & <b>",0.50\nb,"Two\nlines; one cell",café\n';

  test.each([
    ['clean', clean],
    ['from Windows', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    [
      'with a title, blank rows and empty columns',
      `Quiz,,\n\n${clean.replace(/(answer|0.50|café)\n/g, '$1,,\n,,,,\n')}`,
    ],
    ['with headers in capitals', clean.replace('id,question,answer', ' ID , Question,ANSWER')],
    [
      'with semicolons',
      'sep=;\nid;question;answer\n007;Say "hi", {{answer}} & <b>;0.50\nb;"Two\nlines; one cell";café',
    ],
    [
      'with tabs',
      'id\tquestion\tanswer\n007\tSay "hi", {{answer}} & <b>\t0.50\nb\t"Two\nlines; one cell"\tcafé',
    ],
  ])('of a CSV file that is %s', async (_, text) => {
    expect(await read(await withRows('q.csv', text))).toEqual(rows);
  });

  test('of JSONL and Parquet', async () => {
    const names = ['id', 'question', 'answer'];
    const lines = rows.map(([id, question, answer]) => JSON.stringify({ id, question, answer, repo: 'a/b' }));
    expect(await read(await withRows('q.jsonl', lines.join('\n')))).toEqual(rows);
    const columnData = names.map((name, at) => ({ name, data: rows.map((row) => row[at]), type: 'STRING' }));
    expect(
      await read(await withRows('q.parquet', new Uint8Array(parquetWriteBuffer({ columnData })))),
    ).toEqual(rows);
    const both = await folderWith({
      'rows/q.jsonl': lines.join('\n'),
      'rows/q.parquet': new Uint8Array(parquetWriteBuffer({ columnData })),
      'suite.yaml': suiteOf('rows', { template }),
    });
    expect(await read(both)).toEqual(rows);
  });

  test.each([
    ['id,question,answer\na,"One\nb",x\nb,Lima, Peru?,y', /q.csv:4: has more cells than the header/],
    ['id,question,answer\na,"Open,x\nb,"Shut",y\n', /q.csv:2: has a quote that is never closed/],
    ['id,question,answer\na,Why?,\n', /q.csv:2: expect.equals: is empty/],
    [
      'id,question,anser\na,b,c\nd,e,f',
      /^[^\n]*q.csv:2: has no column "answer".*\n.*Did you mean "anser"\?$/,
    ],
    ['id,question,answer,Answer\na,b,c,d', /two columns named "Answer"/],
    ['id,question,answer\na,b,c\na,e,f', /"a" is already the id/],
  ])('%j are refused', async (text, message) => {
    expect(await refusal(await withRows('q.csv', text))).toMatch(message);
  });

  test('need a template, which is said once', async () => {
    const message = await refusal(await withRows('q.csv', clean, { template: undefined }));
    expect(message.match(/need a "template"/g)).toHaveLength(1);
  });

  test("that are a kind's own stay so, and those of a folder are found", async () => {
    const own = JSON.stringify({ id: 'own', prompt: 'Hi', expect: { contains: 'x' } });
    const files = { 'cases/q.csv': clean, 'cases/own.jsonl': own };
    const { tasks } = await load(
      await folderWith({ ...files, 'suite.yaml': suiteOf('cases', { template }) }),
    );
    expect(tasks.map(({ id, kind }) => `${id} ${kind}`)).toEqual([
      'one patch',
      'own task',
      '007 task',
      'b task',
    ]);
  });

  test('with no id keep theirs when a row is inserted', async () => {
    const more = { template: { ...template, id: undefined } };
    const idsOf = async (text) =>
      (await read(await withRows('q.csv', `question,answer\n${text}`, more))).map(([id]) => id);
    const [first, second] = await idsOf('Why?,a\nWhy?,b');
    expect((await idsOf('New?,c\nWhy?,a\nWhy?,b')).slice(1)).toEqual([first, `${first}-2`]);
    expect(second).toBe(`${first}-2`);
  });

  test('stay text inside a pattern', async () => {
    const more = { template: { ...template, expect: { regex: '^{{answer}}$' } } };
    expect(await read(await withRows('q.csv', 'id,question,answer\na,b,1+1', more))).toEqual([
      ['a', 'b', '^1\\+1$'],
    ]);
  });

  test('that expect the JSON true do not take any JSON', async () => {
    const more = { template: { ...template, expect: { json: '{{answer}}' } } };
    const { tasks } = await load(await withRows('q.jsonl', '{"id":"a","question":"b","answer":true}', more));
    expect(tasks[0].checks).toEqual([{ type: 'json', schema: { const: true } }]);
  });

  const withNumbers = (...cells) =>
    withRows('q.csv', `id;question;answer\n${cells.map((cell, at) => `${at};q;${cell}`).join('\n')}`, {
      template: { ...template, expect: { number: '{{answer}}' } },
    });

  test('give numbers as spreadsheets write them', async () => {
    const found = await read(
      await withNumbers('3,5', '1.234,5', '1,234.5', '1 234 567', '$12', '\u22124', '1E+3'),
    );
    expect(found.map(([, , number]) => number)).toEqual([3.5, 1234.5, 1234.5, 1234567, 12, -4, 1000]);
  });

  test.each([
    [['1,234'], '"1,234" may mean 1234 or 1.234'],
    [['1.234', '3,5'], '"1.234" may mean 1234 or 1.234'],
    [['50%'], '"50%" is not a number'],
  ])('refuse the numbers %j', async (cells, message) => {
    expect(await refusal(await withNumbers(...cells))).toContain(message);
  });
});

describe('a task', () => {
  test('may be graded by the interpreter that its agent uses', async () => {
    const program = (script) => ({ command: ['./venv/bin/python', script], mounts: ['./venv'] });
    const folder = await withTask(
      { id: 't', prompt: 'Hi', expect: program('./grade.py') },
      { sandbox: undefined, variants: [{ id: 'own', agent: program('./agent.py') }] },
      { 'venv/bin/python': '#!/bin/sh', 'grade.py': 'pass', 'agent.py': 'pass' },
    );
    expect((await load(folder, { runsHere: false })).tasks).toHaveLength(1);
  });

  test('is graded by its program where no sandbox works, if its agent calls no model', async () => {
    const folder = await withTask(
      { id: 't', prompt: 'Hi', expect: { command: ['./grade.sh'] } },
      { sandbox: undefined },
      { 'grade.sh': `#!/bin/sh\necho '{"pass": true}'`, 'bin/bwrap': '#!/bin/sh\nexit 1' },
    );
    await chmod(join(folder.dir, 'bin/bwrap'), 0o755);
    const services = await openServices({ ...folder.env, PATH: `${folder.dir}/bin:${folder.env.PATH}` });
    const { suite, tasks } = await load(folder);
    const context = {
      ...localContext(services, suite),
      variant: suite.variants[0],
      journal: { events: [], append: async () => undefined },
      ending: { answer: '' },
    };
    expect((await gradersProvider(context)).name).toBe('none');
    expect((await gradeTask(tasks[0], {}, context)).outcome).toBe('pass');
  });

  test('is not seen in a file of prompts that lies among other cases, unless the suite names it', async () => {
    const files = { 'cases/system.yaml': { id: 'system', prompt: 'Be brief' } };
    expect((await load(await folderWith(files))).tasks.map(({ id }) => id)).toEqual(['one']);
    const named = await folderWith({ ...files, 'suite.yaml': suiteOf('cases/system.yaml') });
    expect(await refusal(named)).toMatch(/system.yaml.*expect/);
  });

  test('keeps a number as it was typed where text is wanted', async () => {
    expect(await read(await withTask('id: v\nprompt: Version?\nexpect: { equals: 1.10 }'))).toEqual([
      ['v', 'Version?', '1.10'],
    ]);
  });

  test.each([
    [{ expect: {} }, /checks nothing/],
    [{ expect: { contain: 'x' } }, /Did you mean "contains"/],
    [{ expect: { regex: '(?=x)' } }, /RE2 has no lookaround/],
    [{ expect: { equals: 'x', tolerance: 1 } }, /tolerance: does nothing without number/],
    [{ expect: { judge: 'Polite' } }, /the suite has no judge/],
    [{ expect: { json: { type: 'object', requierd: ['a'] } } }, /unknown keyword: "requierd"/],
    [{ expect: { json: { required: ['a'] } } }, /may be a schema or a value/],
    [{ expect: { command: ['./missing.py'] } }, /missing.py does not exist/],
    [{ files: 'nowhere' }, /there is no folder/],
    [{ files: '.' }, /would show agents .*task.yaml, which holds a case/, { sandbox: undefined }],
    [{ expect: { contains: 'a@b.test' } }, /would blot out the right answer/, { redact: ['\\w+@\\w+'] }],
    [
      { expect: { command: ['true'], mounts: ['./repo'] } },
      /mounts: sandbox: kubernetes has no mounts/,
      { sandbox: { engine: 'kubernetes', image: 'localhost/absent' } },
    ],
  ])('with %j is refused', async (task, message, suite = {}) => {
    expect(
      await refusal(await withTask({ id: 't', prompt: 'Hi', expect: { equals: 'x' }, ...task }, suite), {
        runsHere: false,
      }),
    ).toMatch(message);
  });
});
