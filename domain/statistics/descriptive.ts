export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : sum(values) / values.length;
}

/** With divisor N - 1. Exactly 0 for equal values, where rounding would leave a trace that callers divide by. */
export function variance(values: readonly number[]): number | null {
  if (values.length < 2) return null;
  if (values.every((value) => value === values[0])) return 0;
  const centre = sum(values) / values.length;
  return values.reduce((total, value) => total + (value - centre) ** 2, 0) / (values.length - 1);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
