/** JSON.stringify leaves these as they are, and a terminal acts on them. */
const controls = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

/** Parses back to exactly the value, and is safe to print. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    controls,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function jsonLines(values: readonly unknown[]): string {
  return values.map((value) => `${jsonText(value)}\n`).join('');
}
