/** The sizes of Kubernetes' own bot, by changed lines. */
const sizes = [
  [10, 'XS'],
  [30, 'S'],
  [100, 'M'],
  [500, 'L'],
  [1000, 'XL'],
] as const;

/** A case's `size` and `sig`, from a pull request's labels such as `size/M` and `sig/node`. */
export function pullLabels(names: string[], changedLines: number): Record<string, string> {
  const under = (prefix: string) =>
    names.flatMap((name) => new RegExp(`^${prefix}[/:] ?(.+)$`, 'i').exec(name)?.[1] ?? []).sort();
  const size = under('size')[0] ?? sizes.find(([below]) => changedLines < below)?.[1] ?? 'XXL';
  const sig = under('sig').join('+');
  return sig ? { size, sig } : { size };
}
