/** Which system is recorded: one of the config's, or one that the journey declares for itself. */
import { basename } from 'node:path';
import { pageKeys } from '../../agents/drivers/page/settings.ts';
import { DEFAULT_DEVICE, mobileManifest } from '../../agents/mobile/manifest.ts';
import { webManifest } from '../../agents/web/manifest.ts';
import { loadJourneyText } from '../../hub/journey/load.ts';
import { prepareRuns } from '../../hub/journey/prepare.ts';
import type { Project } from '../../hub/journey/project.ts';
import type { DeclaredSystem } from '../../hub/journey/systems.ts';
import { escapeTemplate, resolve } from '../../hub/language/template.ts';
import type { JsonObject } from '../../shared/json.ts';
import { Refusal } from '../../shared/refusal.ts';
import { resolveUrl, type System } from '../../shared/system.ts';
import { listOf, unused } from '../../shared/text.ts';
import { tried } from '../../shared/tried.ts';
import { parseUrl } from '../terminal/url.ts';
import { under } from './compose/addresses.ts';

export interface Subject {
  /** With its `${…}` filled in. */
  system: System;
  /** What its secrets are named after. */
  name: string;
  address: string;
  /** The keys that the journey starts with. */
  head: JsonObject;
}

const PHONE_KEYS = ['url', 'origins', 'headers', 'auth', 'proxy', ...Object.keys(pageKeys)];

/** `given` is a URL, a path, or the name of a system. */
export async function subjectOf(project: Project, file: string, given?: string, device?: string): Promise<Subject> {
  const all = [...project.config.systems.values()];
  const sites = all.filter(({ settings }) => webManifest.system?.fits(settings));
  const url =
    given === undefined || given.startsWith('/') || sites.some(({ name }) => name === given)
      ? undefined
      : parseUrl(given);
  const declared = url ? sites.find((site) => serves(site, url, project)) : choose(sites, given);
  const head: JsonObject = { journey: titleOf(file) };
  // The window opens signed out, so the journey has to start so too.
  if (project.config.setup.length > 0 || all.some(({ settings }) => settings.storageState)) head.setup = false;
  const names = new Set(all.map(({ name }) => name));
  let name = declared?.name ?? unused('app', names);
  const owner = name;
  if (!declared) head.systems = { [name]: { url: escapeTemplate(url?.origin ?? ''), ...(device && { device }) } };
  else if (device !== undefined && device !== (declared.settings.device ?? DEFAULT_DEVICE)) {
    const kept = Object.entries(declared.settings).filter(([key]) => PHONE_KEYS.includes(key));
    name = unused('phone', names);
    head.systems = { [name]: { ...Object.fromEntries(kept), device } };
  }
  const fits = (device === undefined ? webManifest : mobileManifest).system?.fits;
  if (all.some((other) => other.name !== name && fits?.(other.settings))) head.defaults = { system: name };

  const system = await filledIn(project, file, head, name);
  const path = given?.startsWith('/') ? given : '';
  return { system, name: owner, head, address: url?.href ?? resolveUrl(system.settings.url as string, path).href };
}

function titleOf(file: string): string {
  const words =
    basename(file)
      .replace(/(?:\.journey)?\.ya?ml$/, '')
      .replace(/[-_]+/g, ' ')
      .trim() || 'recording';
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function serves({ settings }: DeclaredSystem, url: URL, { variables }: Project): boolean {
  const base = tried(() => resolve(settings.url ?? '', () => ({ ...variables }) as JsonObject)).value;
  return typeof base === 'string' && URL.canParse(base) && under(base, url.href) !== url.href;
}

function choose(sites: DeclaredSystem[], given: string | undefined): DeclaredSystem {
  const chosen = sites.find(({ name }) => name === given) ?? (sites.length === 1 ? sites[0] : undefined);
  if (chosen) return chosen;
  if (sites.length === 0)
    throw new Refusal(
      'no-url',
      'No config says which site to open.',
      'Give its URL: throughline record http://127.0.0.1:3000 --out FILE',
    );
  const names = sites.map(({ name }) => name);
  throw new Refusal(
    'no-url',
    `The config has several sites: ${listOf(names)}.`,
    `Name one, or give a whole URL: throughline record ${names[0]} --out FILE`,
  );
}

/** As a run of the journey will have it. */
async function filledIn(project: Project, file: string, head: JsonObject, name: string): Promise<System> {
  const text = JSON.stringify({ ...head, steps: [{ id: 'open', system: name, web: [{ goto: '/' }] }] });
  const loaded = await loadJourneyText(file, text, project);
  const { runs = [], problems = loaded.problems } = loaded.journey ? prepareRuns(loaded.journey, project) : {};
  const system = runs[0]?.().systems.find((each) => each.name === name);
  if (system) return system;
  const {
    code = 'bad-value',
    message = `The system ${name} cannot be opened.`,
    hint = 'Correct the config.',
  } = problems.find(({ severity }) => severity === 'error') ?? {};
  throw new Refusal(code, message, hint);
}
