import { agentName, agentOf } from '../agents/agents.js';
import type { Variant } from '../suite/variant.js';

/** Why an attempt can be forked only at 0, if that is so. `replayable` is said by its kind of case. */
export function whyOnlyFromStart(variant: Variant, replayable: boolean): string | undefined {
  if (!agentOf(variant).resumes)
    return `only the loop agent can go on from a journal, and ${variant.id} is ${agentName(variant.agent)}`;
  return replayable ? undefined : "this case's environment is live, and no replay can restore it";
}
