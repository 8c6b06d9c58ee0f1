/** How large the files may be. docs/limits.md lists these for users. */
export const FILE_LIMITS = {
  /** A journey or a config. */
  bytes: 2_000_000,
  casesBytes: 20_000_000,
  nesting: 64,
  /** Values that YAML aliases may add, so that a small file cannot unfold into a huge one. */
  aliasedValues: 100_000,
  /** Counting those of every journey that it uses. */
  steps: 10_000,
  useDepth: 16,
  cases: 100_000,
} as const;
