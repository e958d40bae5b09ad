/**
 * What hidden tests need that nobody could guess: a name or a message that the fix brings in. It is told from
 * the words of the two diffs, in any language, and errs towards stating too much.
 */
import { join, parse } from 'node:path';
import { GitError, Repository } from '../../../../adapters/git/git.js';
import { type FileDiff, linesOf } from '../../schema/diff.js';
import { isProse } from '../../schema/file-roles.js';
import type { Submission } from '../grade/submission.js';
import type { Proof } from './job.js';

type Need = Proof['needs'][number];

const longestLine = 400;
const shortestMessage = 12;
const literal = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/g;
/** What a message leaves to be filled in, and escapes, which a test may write in another way. */
const gap = /\$?\{[^}]*\}|%[-+#.\d]*\w|\\.|["'`]/;
const comment = /^\s*(?:\/?\*+(?:\s|\/|$)|#(?![[!\w])|\/\/).*|\s(?:\/\/|#) .*/;
const declaring = String.raw`\b(?:func(?: \([^)]*\))?|def|fn|function|class|type|struct|interface|enum|trait)`;

export async function hiddenNeeds({ snapshot, reference, hidden, context }: Submission): Promise<Need[]> {
  const repository = Repository.at(join(snapshot.dir, '.git')).over(snapshot.dir).until(context.signal);
  const needs: Need[] = [];
  for (const need of sharedWithFix(reference.files, hidden.files)) {
    const wholeWord = /^\w+$/.test(need.text) ? ['--word-regexp'] : [];
    // git grep exits with 1 where it finds nothing.
    await repository
      .run(['grep', '--quiet', '-F', ...wholeWord, '-e', need.text, 'HEAD'])
      .catch((error: unknown) => {
        if (!(error instanceof GitError)) throw error;
        needs.push(need);
      });
  }
  return needs;
}

/** The names and messages that both the fix and the hidden tests add. The base may hold them too. */
export function sharedWithFix(reference: FileDiff[], hidden: FileDiff[]): Need[] {
  const tests = addedCode(hidden);
  const inTests = new Set(tests);
  // Where a file holds both code and tests, the reference has the tests' lines too.
  const isShared = (file: FileDiff) => hidden.some(({ path }) => path === file.path);
  const code = reference.filter(({ path }) => !isProse(path));
  const fix = code.flatMap((file) =>
    addedCode([file]).filter((line) => !(isShared(file) && inTests.has(line))),
  );
  const testText = tests.join('\n');
  const used = namesIn(tests);
  const newFiles = code.filter(({ oldPath }) => oldPath === undefined).map(({ path }) => path);

  const names = [...new Set([...namesIn(fix), ...newFiles.map((path) => parse(path).name)])]
    .filter((name) => used.has(name) && !isOwnedBy(testText, name))
    .map((name) => {
      const file = newFiles.find((path) => parse(path).name === name);
      return { text: name, statement: `\`${signatureOf(name, fix) ?? file ?? name}\`` };
    });
  const messages = [...new Set(fix.flatMap((line) => line.match(literal) ?? []))].flatMap((quoted) => {
    const parts = quoted.split(gap).map((part) => part.trim());
    const text = parts.find(
      (part) => part.length >= shortestMessage && part.includes(' ') && testText.includes(part),
    );
    return text ? [{ text, statement: `The text ${quoted}` }] : [];
  });
  return [...names, ...messages];
}

function addedCode(files: FileDiff[]): string[] {
  return files.flatMap((file) =>
    linesOf(file, '+').map((line) => line.slice(0, longestLine).replace(comment, '')),
  );
}

/** A string of one word may be a key or an option. The words of a sentence are no names, unless it embeds code. */
function namesIn(lines: string[]): Set<string> {
  const code = lines.map((line) =>
    line.replace(literal, (quoted) => (/\s/.test(quoted) && !/\$[({]/.test(quoted) ? '' : quoted)),
  );
  return new Set(code.flatMap((line) => line.match(/\b[A-Za-z_]\w{2,}/g) ?? []));
}

/** A variable or a helper of the tests' own, which only happens to have a namesake in the fix. */
function isOwnedBy(tests: string, name: string): boolean {
  const declared = String.raw`(?:${declaring}|\b(?:const|let|var|mut|for|as)) ${name}\b|^\s*(?:\w+, )*${name}(?:, \w+)* :?= `;
  return new RegExp(declared, 'm').test(tests) && !new RegExp(String.raw`(?:\.|::)${name}\b`).test(tests);
}

/** The first line of its declaration, without the body. */
function signatureOf(name: string, fix: string[]): string | undefined {
  const declaration = new RegExp(
    String.raw`${declaring} ${name}\b|^\s*(?:(?:static|async|get|set) )*${name}\(.*\) \{$`,
  );
  const line = fix.find((each) => declaration.test(each))?.trim();
  const head = line
    ?.replace(/ \{(?: .*)?$/, '')
    .replace(/^((?:async )?(?:def .*?\)(?: -> [^:]+)?|class [^:]+)):.*$/, '$1');
  return head && /[(,]$/.test(head) ? `${head} ...)` : head;
}
