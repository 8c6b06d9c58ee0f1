/** The built-in layers and observers. This, and `built-in-agents.ts`, is all that a new one is added to. */
import { apiManifest } from '../agents/api/manifest.ts';
import { codeManifest } from '../agents/code/manifest.ts';
import { dataManifest } from '../agents/data/manifest.ts';
import { erpManifest } from '../agents/erp/manifest.ts';
import { mcpManifest } from '../agents/mcp/manifest.ts';
import { mobileManifest } from '../agents/mobile/manifest.ts';
import { performanceManifest } from '../agents/performance/manifest.ts';
import { securityManifest } from '../agents/security/manifest.ts';
import { taskManifest } from '../agents/task/manifest.ts';
import { webManifest } from '../agents/web/manifest.ts';
import type { Catalog } from '../shared/manifest.ts';

export const catalog: Catalog = {
  layers: [
    apiManifest,
    webManifest,
    mobileManifest,
    dataManifest,
    erpManifest,
    mcpManifest,
    taskManifest,
    codeManifest,
  ],
  observers: [securityManifest, performanceManifest],
};
