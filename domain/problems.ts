/** One thing wrong with what a user gave us. */
export interface Problem {
  message: string;
  file?: string;
  line?: number;
  field?: string;
  fix?: string;
}

export function describeProblem({ file, line, field, message, fix }: Problem): string {
  const place = file && (line ? `${file}:${line}` : file);
  const said = [place, field, message].filter(Boolean).join(': ');
  return fix ? `${said}\n  ${fix}` : said;
}

/** Bad input, refused before anything is spent. The CLI exits with 2 and the API answers 400. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
  readonly problems: Problem[];

  constructor(problems: Problem[] | string) {
    const all = typeof problems === 'string' ? [{ message: problems }] : problems;
    super(all.map(describeProblem).join('\n'));
    this.problems = all;
  }
}

/** The run, attempt or campaign that was asked for does not exist. */
export class NotFoundError extends InputError {
  override readonly name: string = 'NotFoundError';
}

/** The name is taken, or the thing is in a state that forbids the request. */
export class ConflictError extends InputError {
  override readonly name: string = 'ConflictError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
