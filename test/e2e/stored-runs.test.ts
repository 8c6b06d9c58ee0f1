import { beforeAll, describe, expect, test } from 'vitest';
import { folderWith, serveHub, throughline } from '../support/cli.ts';
import { json, recordingServer } from '../support/server.ts';

const journey = (url) => `
journey: Save a note
systems: { notes: { url: "${url}" } }
steps: [{ id: save, api: { post: /notes, json: { text: hello } } }]`;

describe.each(['a data folder', 'a hub'])('runs in %s', (where) => {
  let cli;
  beforeAll(async () => {
    const notes = await recordingServer();
    const cwd = folderWith({ 'a.journey.yaml': journey(notes.url) });
    const flags = where === 'a hub' ? ['--hub', (await serveHub()).url] : [];
    cli = (...args) => throughline([...args, ...flags], { cwd });
    await cli('run', '--build', '41');
    notes.routes['/notes'] = json({ error: 'The disk is full' }, 500);
    await cli('run', '--build', '42');
    notes.close();
  });

  test('show prints the latest verdict, its history and its evidence', async () => {
    const { code, stdout } = await cli('show');
    expect(code).toBe(0);
    expect(stdout).toContain('It began in build 42; build 41 passed.');
    expect(stdout).toMatch(/Evidence\n.*#\d+ .*POST http:\S+\/notes → 500.*\n\s+sent: \{"text":"hello"\}/);
  });

  test('runs lists them, and show takes the start of an id', async () => {
    const { runs } = JSON.parse((await cli('runs', '--reporter', 'json')).stdout);
    expect(runs).toMatchObject([
      { build: '42', outcome: 'failed' },
      { build: '41', outcome: 'passed' },
    ]);
    expect((await cli('runs', '--outcome', 'passed')).stdout.trim().split('\n')).toEqual([
      expect.stringContaining(runs[1].id),
    ]);
    const shown = JSON.parse((await cli('show', runs[1].id.slice(0, 11), '--reporter', 'json')).stdout);
    expect(shown).toMatchObject({ format: 1, outcome: 'passed', runs: [{ id: runs[1].id }] });
    expect(await cli('show', runs[0].id.slice(0, 2))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Several runs'),
    });
    expect(await cli('show', 'zz')).toMatchObject({ code: 2, stderr: expect.stringContaining('There is no run zz') });
  });
});

test('a folder without runs is refused', async () => {
  expect(await throughline(['show'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no runs in') });
});
