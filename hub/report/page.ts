/** The shell of the report and of the dashboard: one file, which may run its own script and style and no other. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { builtEntry } from '../../shared/package.ts';

export interface Page {
  policy: string;
  /** What the script needs as it starts goes between these two. */
  head: string;
  tail: string;
}

/** `sources` are the policy's directives for what the page may load. */
export async function pageOf(name: 'report' | 'dashboard', sources: string): Promise<Page> {
  const file = builtEntry(`${name}.ui`);
  const [script, style] = await Promise.all([readFile(file, 'utf8'), readFile(file.replace(/js$/, 'css'), 'utf8')]);
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; base-uri 'none'; form-action 'none'; ${sources}`;
  return {
    policy,
    head: `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Throughline</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
<noscript>This page needs JavaScript.</noscript>
<div id="page"></div>
`,
    tail: `<script>${script}</script>\n`,
  };
}
