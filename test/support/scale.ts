/** Under `--mode thorough`, which adds what CI has no time for. */
export const IS_THOROUGH = Boolean(process.env.THOROUGH);

/** How many times to try what is a measurement at scale. */
export function atScale({ quick, full }: { quick: number; full: number }) {
  return IS_THOROUGH ? full : quick;
}
