/** Runs before each test file that shares a worker. Packages stay loaded, and our own modules start afresh. */
import { vi } from 'vitest';

// Some remember what they have met, such as secrets, which would let a later file's test of masking pass unearned.
vi.resetModules();
vi.unstubAllEnvs();
vi.useRealTimers();
// These tests stay on loopback, and a machine's own authorities would triple the start of every Node that they spawn.
delete process.env.NODE_EXTRA_CA_CERTS;
