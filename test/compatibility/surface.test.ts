import { expect, it } from 'vitest';

// A line that leaves one of these snapshots breaks someone's program. Lines may only be added.

it("keeps the package's exports", async () => {
  const names = Object.keys(await import('../../dist/clients/sdk/index.js')).sort();
  await expect(`${names.join('\n')}\n`).toMatchFileSnapshot('exports.txt');
});

it("keeps the CLI's commands, arguments and flags", async () => {
  const { buildProgram } = await import('../../dist/clients/cli/program.js');
  const linesOf = (command, above) => {
    const name = `${above} ${command.name()}`.trim();
    const usage = command.registeredArguments.map((each) =>
      each.required ? `<${each.name()}>` : `[${each.name()}]`,
    );
    return [
      [name, ...usage].join(' '),
      ...command.options.map(({ flags, argChoices = [] }) =>
        `${name} ${flags} ${argChoices.join('|')}`.trim(),
      ),
      ...command.commands.flatMap((child) => linesOf(child, name)),
    ];
  };
  await expect(
    `${linesOf(await buildProgram(), '')
      .sort()
      .join('\n')}\n`,
  ).toMatchFileSnapshot('commands.txt');
});
