/** The sizes of Kubernetes' own bot, by changed lines. */
const sizes = [
  [10, 'XS'],
  [30, 'S'],
  [100, 'M'],
  [500, 'L'],
  [1000, 'XL'],
] as const;

export function sizeLabel(changedLines: number): string {
  return sizes.find(([below]) => changedLines < below)?.[1] ?? 'XXL';
}
