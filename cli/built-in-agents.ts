import type { Agent } from '../agents/kit/agent.ts';

/** By layer or observer. Each is loaded only when a run needs it. */
export const BUILT_IN_AGENTS: Record<string, () => Promise<Agent>> = {
  api: async () => (await import('../agents/api/agent.ts')).createApiAgent(),
  web: async () => (await import('../agents/web/agent.ts')).createWebAgent(),
  mobile: async () => (await import('../agents/mobile/agent.ts')).createMobileAgent(),
  data: async () => (await import('../agents/data/agent.ts')).createDataAgent(),
  erp: async () => (await import('../agents/erp/agent.ts')).createErpAgent(),
  mcp: async () => (await import('../agents/mcp/agent.ts')).createMcpAgent(),
  code: async () => (await import('../agents/code/agent.ts')).createCodeAgent(),
  security: async () => (await import('../agents/security/agent.ts')).createSecurityAgent(),
  performance: async () => (await import('../agents/performance/agent.ts')).createPerformanceAgent(),
};
