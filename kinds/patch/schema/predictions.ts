import { z } from 'zod';
import { contentHash } from '../../../domain/suite/fields.js';
import type { Variant } from '../../../domain/suite/variant.js';

/** A predictions file as frozen in the store: pairs of a case's id and the blob of its patch. */
export const frozenPredictions = z.array(z.tuple([z.string(), contentHash]));

export function predictionsPath({ agent }: Pick<Variant, 'agent'>): string | undefined {
  return typeof agent === 'object' && 'predictions' in agent ? agent.predictions : undefined;
}
