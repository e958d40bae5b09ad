export const opsSuiteFields = {};

export const opsVariantFields = {};

export const opsAgents = [] as const;
