import { listUnder } from './list-under.js';

const separators = /[./\\:]+/;
/**
 * How many trailing path segments must match for a longer path to count as a mention. With fewer,
 * `myapp/models.py` in a stack trace is likely the reporter's own file.
 */
const tellingParts = 4;
const mostParts = 12;
const strengthOf = { path: 1, innermostFrame: 0.5, module: 0.35 };

/** Finds the files that a text names: by path, in a stack trace, or as a module. */
export class Mentions {
  private readonly byPath = new Map<string, string[]>();
  private readonly byModule = new Map<string, string[]>();

  constructor(paths: readonly string[]) {
    for (const path of paths) {
      const parts = partsOf(path);
      for (const ending of endingsOf(parts)) listUnder(this.byPath, ending, path);
      for (const ending of endingsOf(parts.slice(0, -1))) listUnder(this.byModule, ending, path);
    }
  }

  /** From 0 to 1 for each file. A mention that fits several is shared among them. */
  in(text: string): Map<string, number> {
    const strengths = new Map<string, number>();
    const credit = (paths: string[], strength: number): void => {
      for (const path of paths)
        strengths.set(path, Math.max(strengths.get(path) ?? 0, strength / paths.length));
    };
    const frames: string[][] = [];
    const references = /((?:[\p{L}\p{N}_./\\-]|::)+)(", line \d|:\d| in \w+\()?/gu;
    for (const [, reference = '', isFrame] of text.matchAll(references)) {
      const parts = partsOf(reference);
      const files = this.filesAt(parts);
      if (!files) credit(this.modulesAt(parts), strengthOf.module);
      else if (!isFrame) credit(files, strengthOf.path);
      // Python prints the innermost frame last, and other languages print it first.
      else if (parts.at(-1) === 'py') frames.unshift(files);
      else frames.push(files);
    }
    for (const [depth, files] of [...new Set(frames)].entries())
      credit(files, strengthOf.innermostFrame / (depth + 1));
    return strengths;
  }

  private filesAt(parts: string[]): string[] | undefined {
    for (const [dropped, ending] of endingsOf(parts).entries()) {
      const [paths, length] = [this.byPath.get(ending), parts.length - dropped];
      if (!paths) continue;
      if (dropped === 0 || length >= tellingParts) return paths;
      const whole = paths.filter((path) => partsOf(path).length === length);
      return whole.length ? whole : undefined;
    }
    return undefined;
  }

  /** A module's name may be followed by a class and its method. */
  private modulesAt(parts: string[]): string[] {
    const endings = [parts, parts.slice(0, -1), parts.slice(0, -2)].flatMap(endingsOf);
    return endings.map((ending) => this.byModule.get(ending)).find(Boolean) ?? [];
  }
}

function partsOf(reference: string): string[] {
  return reference.split(separators).filter(Boolean).slice(-mostParts);
}

/** Those of two parts or more, longest first. */
function endingsOf(parts: string[]): string[] {
  return parts.slice(0, -1).map((_, start) => parts.slice(start).join('/'));
}
