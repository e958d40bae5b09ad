/** A report's content, apart from its medium. All strings are plain text: each renderer escapes them. */
export type Block =
  | { type: 'heading'; text: string }
  | { type: 'paragraph'; text: string }
  | { type: 'list'; items: string[] }
  | { type: 'table'; columns: Column[]; rows: string[][] };

export interface Column {
  title: string;
  align?: 'left' | 'right';
}
