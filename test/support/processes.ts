import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';

function processes() {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([pid, , state]) => pid && !state!.startsWith('Z'))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), command: args.join(' ') }));
}

export function descendants(pid, all = processes()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}

export async function expectGone(started) {
  expect(started.length).toBeGreaterThan(1);
  const left = () => processes().filter(({ pid }) => started.some((each) => each.pid === pid));
  await expect.poll(left, { timeout: 20_000 }).toEqual([]);
}
