/** The built-in layers and observers, each under its own name. */
export { api } from './api/index.ts';
export { code } from './code/index.ts';
export { data } from './data/index.ts';
export { erp } from './erp/index.ts';
export { mcp } from './mcp/index.ts';
export { message } from './message/index.ts';
export { mobile } from './mobile/index.ts';
export { performance } from './performance/index.ts';
export { security } from './security/index.ts';
export { task } from './task/index.ts';
export { web } from './web/index.ts';
