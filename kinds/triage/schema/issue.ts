import { z } from 'zod';
import { id } from '../../../domain/suite/fields.js';
import { earliestMs, moment } from './moment.js';

const body = z
  .string()
  .nullish()
  .transform((text) => text?.trim() ?? '');

/** A ticket, as a file of them is written and as each tracker's is converted. */
export const issue = z.object({
  id,
  title: z.string(),
  body,
  created_at: moment.nullish(),
  closed_at: moment.nullish(),
  comments: z
    .array(z.object({ author: z.string().default('someone'), at: moment.nullish(), body }))
    .default([]),
});

export const issueList = z.array(issue);

export type Issue = z.infer<typeof issue>;

/** The ticket as it stood at a time: undefined before it was filed, open until it was closed. */
export function issueAsOf(ticket: Issue, asOf: number | undefined): Issue | undefined {
  const isPast = (at: string | null | undefined) => asOf === undefined || !at || earliestMs(at) <= asOf;
  if (!isPast(ticket.created_at)) return undefined;
  return {
    ...ticket,
    closed_at: isPast(ticket.closed_at) ? ticket.closed_at : undefined,
    comments: ticket.comments.filter(({ at }) => isPast(at)),
  };
}

export function issueHeading({ id, title, closed_at }: Issue): string {
  return `#${id} [${closed_at ? 'closed' : 'open'}] ${title}`;
}

export function issueText(ticket: Issue): string {
  const comments = ticket.comments.map(({ author, at, body }) => `${at ? `${at} ` : ''}${author}: ${body}`);
  const filed = ticket.created_at && `Filed ${ticket.created_at}`;
  return [issueHeading(ticket), filed, ticket.body, ...comments].filter(Boolean).join('\n');
}
