/** Keyword attributes by which an operator finds workflows: `RetrialRun = "nightly" AND RetrialOutcome = "error"`. */
export const searchAttributeNames = {
  run: 'RetrialRun',
  case: 'RetrialCase',
  variant: 'RetrialVariant',
  outcome: 'RetrialOutcome',
} as const;

export function searchAttribute(
  which: keyof typeof searchAttributeNames,
  value: string,
): { key: { name: string; type: 'KEYWORD' }; value: string } {
  return { key: { name: searchAttributeNames[which], type: 'KEYWORD' }, value };
}
