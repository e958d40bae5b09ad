/** Holm's step-down adjustment (1979), in the order given. A test that could not be made is not counted. */
export function holm(pValues: readonly (number | null)[]): (number | null)[] {
  const ranked = pValues.flatMap((p, index) => (p === null ? [] : [{ p, index }])).sort((a, b) => a.p - b.p);
  const adjusted: (number | null)[] = pValues.map(() => null);
  let highest = 0;
  for (const [rank, { p, index }] of ranked.entries()) {
    highest = Math.max(highest, Math.min(1, p * (ranked.length - rank)));
    adjusted[index] = highest;
  }
  return adjusted;
}
