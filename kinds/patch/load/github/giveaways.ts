import { linesOf, parseDiff } from '../../schema/diff.js';
import { isProse, isTestFile } from '../../schema/file-roles.js';
import { isSame, mentionsIn, type Reference } from './reference.js';

/** Shorter lines, such as `return nil`, are in any program. */
const shortestTelling = 20;

const squeezed = (text: string) => text.replace(/\s+/g, '');

/** The ways in which an issue tells the fix, so that a pass would say little. */
export function giveaways(issue: string, diff: string, pull: Reference, host: string): string[] {
  const files = parseDiff(diff).filter(({ path }) => !isTestFile(path) && !isProse(path));
  const old = files.flatMap(({ patch }) =>
    patch.hunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== '+')),
  );
  const [before, said] = [squeezed(old.map((line) => line.slice(1)).join('')), squeezed(issue)];
  const quoted = files
    .flatMap((file) => linesOf(file, '+'))
    .find((line) => {
      const code = squeezed(line);
      return code.length >= shortestTelling && said.includes(code) && !before.includes(code);
    });
  return [
    ...(quoted ? [`it quotes a line that the fix adds: ${quoted.trim()}`] : []),
    ...(/^(?:@@ -\d+(?:,\d+)? \+\d|```diff\b)/m.test(issue) ? ['it holds a diff'] : []),
    ...(mentionsIn(issue, pull, host).some((each) => isSame(each, pull))
      ? ['it links to the pull request']
      : []),
  ];
}
