import { DOMParser } from '@xmldom/xmldom';
import picocolors from 'picocolors';
import { describe, expect, it } from 'vitest';
import { verdictAnnotations } from '../../../hub/report/github.ts';
import { junitXml } from '../../../hub/report/junit.ts';
import { markdownSummary } from '../../../hub/report/markdown.ts';
import { formatVerdict } from '../../../hub/report/verdict-text.ts';
import { play } from '../../support/hub.ts';

const HOSTILE = `::error::x ##[group] ]]><script>alert(1)</script> & "q" | [a](https://x.test) @all \`c\` 100%\n::stop-commands::y\r\u001b[31m\u0000\ud800\uffff${'long '.repeat(100_000)}`;

async function verdictWith(completion, name = 'J') {
  return (await play(`journey: ${JSON.stringify(name)}\nsteps:\n  - id: a\n    get: 1`, () => completion)).verdict;
}

const verdicts = async () => [
  await verdictWith({ error: HOSTILE }, HOSTILE.slice(0, 80)),
  await verdictWith({ result: 1 }),
  await verdictWith({ error: { kind: 'lost', message: 'Gone.' } }),
];

describe("a system's markup, control characters and very long values stay text", () => {
  it('in JUnit XML, whose counts add up', async () => {
    const xml = junitXml(await verdicts());
    const onError = (_level, message) => expect(message).toMatch(/replacement character/);
    const root = new DOMParser({ onError }).parseFromString(xml, 'text/xml').documentElement!;
    expect(['tests', 'failures', 'errors'].map((name) => root.getAttribute(name))).toEqual(['3', '1', '1']);
    expect([root.getElementsByTagName('testcase').length, root.getElementsByTagName('script').length]).toEqual([3, 0]);
    expect(root.getElementsByTagName('failure')[0]!.textContent).toContain(']]><script>alert(1)</script> & "q"');
    expect(xml).not.toMatch(/(?!\n)[\p{Cc}\p{Cs}\uffff]/u);
    expect(xml.length).toBeLessThan(20_000);
  });

  it('in Markdown, which fits in a comment however many runs there are', async () => {
    const runs = await verdicts();
    const markdown = markdownSummary(runs);
    expect(markdown).toMatch(/^## ❌ Throughline: 1 passed, 1 failed, 1 inconclusive\n/);
    expect(markdown).not.toMatch(/<script|@all|https:\/\/|(?<!\\)[`[]|(?!\n)\p{Cc}/u);
    for (const row of markdown.match(/^\|.*/gm)!) expect(row.match(/(?<!\\)\|/g)).toHaveLength(4);
    expect(markdownSummary(Array(2000).fill(runs[0])).length).toBeLessThan(65_536);
  });

  it("in a GitHub annotation, which stands at the step's line", async () => {
    const [failed, passed] = await verdicts();
    expect(verdictAnnotations(failed)).toMatch(
      /^::error file=[^,]*main\.yaml,line=3,col=5,title=[^:,\n]*::[^\n]*100%25[^\n]*\n$/,
    );
    expect(verdictAnnotations(passed)).toBe('');
  });

  it('in the terminal', async () => {
    const text = formatVerdict((await verdicts())[0], picocolors.createColors(false));
    expect(text).not.toMatch(/^\s*::|##\[|(?!\n)\p{Cc}/mu);
    expect(text.length).toBeLessThan(5000);
  });
});

it('a missing shard is an error in JUnit XML, though every run passed', async () => {
  const gaps = ['The results of shard 2/2 are missing.'];
  const xml = junitXml([await verdictWith({ result: 1 })], { outcome: 'inconclusive', gaps });
  expect(xml).toMatch(/<testsuites [^>]*tests="2" failures="0" errors="1".*<error message="The results of shard/s);
});
