export const searchModes = ['keyword', 'vector', 'hybrid'] as const;

export type SearchMode = (typeof searchModes)[number];

export const defaultEmbeddings = { provider: 'local', model: 'Xenova/all-MiniLM-L6-v2' } as const;
