/** A function or type in a file. Lines count from 1 and include both ends. */
export interface Definition {
  /** Qualified by what encloses it or receives it, as in `Server.listen`. */
  name: string;
  kind: 'function' | 'type';
  startLine: number;
  endLine: number;
}
