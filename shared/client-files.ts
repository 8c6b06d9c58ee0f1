/** Which files a journey from an MCP client may touch. The hub asks before a run, and agents ask during it. */
import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';

export interface ClientFolder {
  folder: string;
  /** The config, which may lie in the folder and holds credentials. */
  configFile?: string;
}

/** Whether a path, with its links followed, lies in the folder, and is neither hidden (as `.env` is) nor a config. */
export function isOpenToClients({ folder, configFile }: ClientFolder, path: string): boolean {
  const real = followLinks(path);
  const within = relative(followLinks(folder), real);
  if (isAbsolute(within) || within.split(/[\\/]/).some((part) => part.startsWith('.'))) return false;
  return !/^throughline\.config\./i.test(basename(real)) && (!configFile || real !== followLinks(configFile));
}

/** Follows links as far as the path exists. */
export function followLinks(path: string): string {
  const absolute = resolve(path);
  try {
    return realpathSync.native(absolute);
  } catch {
    return dirname(absolute) === absolute ? absolute : join(followLinks(dirname(absolute)), basename(absolute));
  }
}
