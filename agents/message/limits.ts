/** docs/messages.md lists these for users. */
export const MAX_MESSAGE_MIB = 10;
export const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20;
/** What one run keeps of one system's. */
export const MAX_KEPT = 2000;
export const MAX_KEPT_MIB = 16;
export const MAX_CONNECTIONS = 100;
export const CONNECT_MS = 10_000;
