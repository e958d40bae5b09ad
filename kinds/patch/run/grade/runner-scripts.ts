/** Follows a test command through the base's scripts: from `npm test` to scripts/test.sh, and on. */
import type { CodeReader } from '../../schema/change-map.js';

/** A program or script in a command's first place, or straight after its interpreter. */
const program =
  /(?:^|[;&|(\n])[ \t@]*(?:(?:exec|then|do) +)?(?:\w+=\S*[ \t]+)*(?:(?:\S*\/)?(?:\.|source|sh|bash|python[\d.]*|node|ruby|perl)[ \t]+(?:-\S+[ \t]+)*)?["']?(?:\.\/)?([\w./-]+)/g;
const packageScript = /\b(?:npm|pnpm|yarn|bun)(?: +(?:run|run-script))?(?: +-\S+)* +([\w:.-]+)/g;
/**
 * Folders and names of build tooling. Scripts that the command calls indirectly are protected only if they
 * match, since any other may be the program under test.
 */
const tooling = /^(?:scripts?|tools|hack|ci)\/|\.(?:sh|bash)$|(?:^|\/)(?:run[_-]?)?tests?(?:\.\w+)?$/;
const shellScript = /^#!.*\b(?:ba|da|z)?sh\b/;

export async function runnerScripts(command: string, read: CodeReader['read']): Promise<string[]> {
  const named = scriptsIn(await read('package.json'));
  const found = new Set<string>();
  // A Set visits what is added to it on the way, and each text once.
  const texts = new Set([command]);
  for (const text of texts) {
    for (const [, name = ''] of text.matchAll(packageScript)) {
      const script = name === 't' ? 'test' : name;
      for (const hook of ['pre', '', 'post']) texts.add(String(named[hook + script] ?? ''));
    }
    for (const [, name = ''] of text.matchAll(program)) {
      if (name === 'make') texts.add((await read('Makefile')) ?? '');
      const source = text === command || tooling.test(name) ? await read(name) : undefined;
      if (source === undefined) continue;
      found.add(name);
      if (/\.(?:sh|bash)$/.test(name) || shellScript.test(source)) texts.add(source);
    }
  }
  return [...found];
}

function scriptsIn(manifest = '{}'): Record<string, unknown> {
  try {
    return JSON.parse(manifest.trim()).scripts ?? {};
  } catch {
    return {};
  }
}
