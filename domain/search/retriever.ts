/** A team's own retriever: how a variant names it, and what passes between it and `search_code`. */
import { z } from 'zod';
import { duration, hasNoCredentials, variableName } from '../suite/fields.js';

export const retriever = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'expected a URL, such as http://127.0.0.1:9000/search' })
    .refine(hasNoCredentials, 'keep credentials out of the URL: use apiKeyEnv'),
  apiKeyEnv: variableName.optional().describe('The variable that holds its bearer token'),
  timeout: duration
    .optional()
    .describe('How long a search may take before it counts as an outage. 30s by default'),
});

/** It holds nothing of the case, whose very id can name the commit of its fix. */
export interface RetrieverRequest {
  query: string;
  repository: string;
  /** Null for code that is no commit of a repository, such as a plain folder. */
  commit: string | null;
  limit: number;
}

const line = z.int().min(1).nullish();

export const retrieverReply = z.object({
  results: z.array(
    z
      .object({ path: z.string().min(1), startLine: line, endLine: line })
      .refine(
        ({ startLine, endLine }) => !endLine || endLine >= (startLine ?? 1),
        'endLine is before startLine',
      ),
  ),
});

export type Retriever = z.infer<typeof retriever>;
export type Place = z.infer<typeof retrieverReply>['results'][number];
