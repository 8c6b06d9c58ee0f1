/** How many times to try what is a measurement at scale: `full` under `--mode thorough`, and otherwise `quick`. */
export function atScale({ quick, full }: { quick: number; full: number }) {
  return process.env.THOROUGH ? full : quick;
}
