import { expect, it } from 'vitest';
import { areAlike, doubtOf } from '../../../../agents/drivers/faults/answers.ts';
import { Meeting } from '../../../../agents/drivers/faults/meeting.ts';

const answer = (status, text = '', headers = {}): any => ({
  status,
  bytes: Buffer.from(text),
  headers: { 'content-type': 'application/json', ...headers },
});

function callsOn(fault) {
  const [meeting, happened] = [new Meeting(fault), [] as string[]];
  const send = (seat) => async () => {
    happened.push(`sent ${seat}`);
    await new Promise(setImmediate);
    happened.push(`answered ${seat}`);
    return answer(200 + seat);
  };
  return { happened, meeting, join: (seat, letGo?) => meeting.join(seat, send(seat), letGo) };
}

it.each([
  [{ kind: 'rivals' }, [1, 0], 'sent 0, sent 1, answered 0, answered 1'],
  [{ kind: 'rivals', release: 'last' }, [0, 1], 'sent 1, answered 1, sent 0, answered 0'],
  [{ kind: 'reordered' }, [0, 1], 'sent 1, answered 1, sent 0, answered 0'],
  [{ kind: 'reordered' }, [1, 0], 'sent 0, answered 0, sent 1, answered 1'],
])('%j releases calls that came as %j', async (fault, seats, order) => {
  const { happened, join } = callsOn(fault);
  const met = await Promise.all(seats.map((seat) => join(seat)));
  expect(happened.join(', ')).toBe(order);
  expect(met).toMatchObject(seats.map((seat) => ({ injected: { status: 200 + seat, other: { status: 201 - seat } } })));
});

it.each([
  ['its time is up', 1, undefined],
  ['its run is stopped', 600_000, AbortSignal.timeout(1)],
])('lets a call go alone when %s, and holds no later one', async (_name, limit, letGo) => {
  const { join, meeting } = callsOn({ kind: 'rivals', for: limit });
  expect(await join(0, letGo)).toEqual({ exchange: answer(200) });
  expect(meeting.takes(1)).toBe(false);
});

it('takes answers for alike that differ only in ids and figures', () => {
  expect(areAlike(answer(200, '{"id":"a-17","left":4}'), answer(200, '{"id":"b-18","left":3}'))).toBe(true);
  expect(areAlike(answer(200, '{"result":"saved"}'), answer(200, '{"result":"conflict"}'))).toBe(false);
  expect(areAlike(answer(302, '', { location: '/done' }), answer(302, '', { location: '/cart' }))).toBe(false);
});

it('doubts a refusal more than a success, also where both say 200', () => {
  const best = [answer(302), answer(200, '{"errors":[]}'), answer(200, '{"data":{"pay":{"errorCode":"X"}}}')];
  expect([...best, answer(409), answer(500)].map(doubtOf)).toEqual([0, 1, 2, 3, 4]);
});
