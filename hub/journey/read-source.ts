import { toJson } from '../../shared/json.ts';
import { builtEntry } from '../../shared/package.ts';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { FILE_LIMITS } from './limits.ts';
import { parseYaml } from './parse-yaml.ts';
import { fileProblem, type Problem } from './problem.ts';
import { readText } from './read-text.ts';
import { type Source, sourceOfValue } from './source.ts';

export function isCodeFile(file: string): boolean {
  return /\.[cm]?[jt]s$/i.test(file);
}

/** Undefined if the file cannot be read; `problems` then says why. */
export function readTextOrReport(file: string, maxBytes: number, problems: Problem[]): string | undefined {
  try {
    return readText(file, maxBytes);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problems.push(fileProblem(file, error.code, error.message, error.hint));
    return undefined;
  }
}

/** Reads YAML or JSON, or runs a TypeScript file for its default export. */
export async function readSource(
  file: string,
  problems: Problem[],
  maxBytes: number = FILE_LIMITS.bytes,
): Promise<Source | undefined> {
  const text = readTextOrReport(file, maxBytes, problems);
  if (text === undefined) return undefined;
  if (!isCodeFile(file)) return parseYaml(file, text, problems);
  try {
    const { createJiti } = await import('jiti');
    // The alias lets a journey import `throughline` where it is installed globally, or run through npx.
    const jiti = createJiti(file, { moduleCache: false, alias: { throughline: builtEntry('index') } });
    return sourceOfValue(file, toJson(await jiti.import(file, { default: true })), text);
  } catch (error) {
    problems.push(
      fileProblem(
        file,
        'code-failed',
        `The file cannot be run: ${messageOf(error)}`,
        'It must `export default defineJourney({ … })`.',
      ),
    );
    return undefined;
  }
}
