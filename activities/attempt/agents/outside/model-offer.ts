import { modelNamed } from '../../../../domain/runs/lookup.js';
import type { Model } from '../../../../domain/suite/model.js';
import { rolesOf } from '../../../../domain/suite/variant-models.js';
import type { AttemptContext } from '../../../context.js';

/** A model that the gateway serves. */
export interface Offer {
  /** What the agent must ask for. A variant's only `model` has no such name, and answers to any. */
  askedAs?: string;
  /** Its name in the suite. */
  name: string;
  model: Model;
}

export function offersOf({ suite, variant }: AttemptContext): Offer[] {
  const roles = variant.model === undefined ? rolesOf(variant) : [{ name: variant.model }];
  return roles.map((role) => ({ ...role, model: modelNamed(suite, role.name) }));
}
