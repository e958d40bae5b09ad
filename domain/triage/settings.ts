export const triageSuiteFields = {};

export const triageVariantFields = {};

export const triageAgents = [] as const;
