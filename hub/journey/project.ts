/** A config, and the way from it to journeys that are ready to run. */
import { dirname } from 'node:path';
import type { Catalog } from '../../shared/manifest.ts';
import { type Config, findConfig, loadConfig } from './config.ts';
import type { Problem } from './problem.ts';
import { readVariables, type Variables } from './variables.ts';

export interface ProjectOptions {
  catalog: Catalog;
  cwd: string;
  /** The config file; by default the nearest one. */
  config?: string;
  environment?: string;
  /** The process's environment. */
  variables: Variables;
}

export interface Project {
  catalog: Catalog;
  config: Config;
  variables: Variables;
  problems: Problem[];
}

/** With `journeyFile`, the config nearest to that file is preferred to the one nearest to `cwd`. */
export function configFileFor({ config, cwd }: ProjectOptions, journeyFile?: string): string | undefined {
  return config ?? (journeyFile === undefined ? undefined : findConfig(dirname(journeyFile))) ?? findConfig(cwd);
}

export async function openProject(options: ProjectOptions, journeyFile?: string): Promise<Project> {
  const { catalog, cwd, environment } = options;
  const problems: Problem[] = [];
  const file = configFileFor(options, journeyFile);
  const config = await loadConfig({ file, cwd, environment, catalog }, problems);
  const folders = [config.dir, ...(journeyFile === undefined ? [] : [dirname(journeyFile)]), cwd];
  return { catalog, config, variables: readVariables(options.variables, folders, problems), problems };
}
