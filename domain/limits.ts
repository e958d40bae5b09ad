/** Input past these is refused. Each is well above real use. */
export const limits = {
  suiteFileBytes: 4 * 2 ** 20,
  /** A JSON, JSONL or Parquet file of cases or predictions, a diff, or any other file that a suite names. */
  dataFileBytes: 256 * 2 ** 20,
  /** What a Parquet file holds, once it is decompressed. */
  unpackedTableBytes: 2 ** 30,
  nesting: 32,
  idLength: 200,
  cases: 50_000,
  variants: 200,
  attempts: 1000,
  attemptsPerRun: 1_000_000,
  /** Temporal allows a workflow 2,000 pending children. */
  concurrency: 1000,
} as const;
