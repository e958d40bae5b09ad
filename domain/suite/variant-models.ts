import type { Variant } from './variant.js';

type Models = Pick<Variant, 'model' | 'models'>;

export interface Role {
  /** The name that the agent asks for. */
  askedAs: string;
  /** The model's name in the suite. */
  name: string;
}

/** The entries of a variant's `models`, in either of its forms. Empty for a variant with a single `model`. */
export function rolesOf({ models = [] }: Models): Role[] {
  return Array.isArray(models)
    ? models.map((name) => ({ askedAs: name, name }))
    : Object.entries(models).map(([askedAs, name]) => ({ askedAs, name }));
}

/** The suite's names of all the models that a variant's agent may call, each once. */
export function modelNamesOf(variant: Models): string[] {
  return [...new Set([variant.model ?? [], rolesOf(variant).map(({ name }) => name)].flat())];
}
