import { z } from 'zod';

const column = z.object({ title: z.string(), align: z.enum(['left', 'right']).optional() });

/** A report's content, apart from its medium. All strings are plain text: each renderer escapes them. */
export const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('heading'), text: z.string() }),
  z.object({ type: z.literal('paragraph'), text: z.string() }),
  z.object({ type: z.literal('list'), items: z.array(z.string()) }),
  z.object({ type: z.literal('commands'), lines: z.array(z.string()) }),
  z.object({
    type: z.literal('table'),
    columns: z.array(column),
    rows: z.array(z.array(z.string())),
    links: z.array(z.array(z.string().nullable())).optional().describe('The URL that each cell leads to'),
  }),
]);

export type Block = z.infer<typeof block>;
export type Column = z.infer<typeof column>;
