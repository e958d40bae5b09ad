/** Runs of items, each closed once its weight reaches `size`. */
export function* batches<T>(
  items: Iterable<T>,
  size: number,
  weightOf: (item: T) => number = () => 1,
): Generator<T[]> {
  let [batch, weight] = [[] as T[], 0];
  for (const item of items) {
    batch.push(item);
    weight += weightOf(item);
    if (weight < size) continue;
    yield batch;
    [batch, weight] = [[], 0];
  }
  if (batch.length) yield batch;
}
