import { type Issue, issueAsOf, issueText } from '../../../schema/issue.js';
import { firstOf, holdsAll, type Issues } from '../source.js';

export function issueFile(issues: Issue[], limit: number): Issues {
  const filed = (asOf?: number) => issues.flatMap((ticket) => issueAsOf(ticket, asOf) ?? []);
  return {
    search: async (words, { asOf }) =>
      firstOf(
        filed(asOf).filter((ticket) => holdsAll(issueText(ticket), words)),
        limit,
      ),
    read: async (id, { asOf }) => filed(asOf).find((ticket) => ticket.id === id),
  };
}
