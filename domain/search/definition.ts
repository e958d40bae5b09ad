/** A function or type in a file. Lines count from 1 and include both ends. */
export interface Definition {
  /** Qualified by the enclosing type, or by a Go method's receiver, as in `Server.listen`. */
  name: string;
  kind: 'function' | 'type';
  startLine: number;
  endLine: number;
}
