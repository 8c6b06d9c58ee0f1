/** What a step did, in the order that a value goes: typed, sent, stored, published, shown. */
import type { VNode } from 'preact';
import { othersOf, rowsOf, unseenOf } from '../../../log/footprints.ts';
import { messagesOf } from '../../../log/messages.ts';
import { lastSeen, type StepLog } from '../../../log/run-log.ts';
import { sentFields } from '../../bodies.ts';
import { chainOf, serverErrorsOf, writesOf } from '../../doings.ts';
import { useSome } from '../parts.tsx';
import { Messages } from './messages.tsx';
import { Rows } from './rows.tsx';
import { ServerLog } from './server-log.tsx';
import { Entries, Fields, Hops, Lines, Part } from './wire.tsx';

const FEW = 4;

export function Doings({ step }: { step: StepLog }): VNode {
  const typed = lastSeen(step, 'action').filter(({ value, outcome }) => value !== undefined && outcome === 'done');
  // A redirect that repeats a write is part of that write's chain.
  const [writes, more] = useSome(
    writesOf(step).filter(
      (call, at, all) => !call.chain || all.findIndex(({ chain }) => chain?.id === call.chain?.id) === at,
    ),
    FEW,
  );
  const footprint = {
    rows: rowsOf(step),
    others: othersOf(step),
    unseen: unseenOf(step),
    shared: step.footprints.some((taken) => taken.footprint.shared),
  };
  const messages = messagesOf(step);
  const errors = serverErrorsOf(step);
  // The last action's are nearest to the step's outcome.
  const appeared = lastSeen(step, 'appeared').at(-1);
  const after = appeared && lastSeen(step, 'action').find(({ index }) => index === appeared.action);
  return (
    <>
      {typed.length > 0 && (
        <Part title="Typed">
          <Entries actions={typed} />
        </Part>
      )}
      {writes.length > 0 && (
        <Part title="Sent">
          {writes.map((call) => {
            const [hops, fields] = [chainOf(step, call), sentFields(call)];
            return [<Hops hops={hops.length > 0 ? hops : [call]} />, fields.length > 0 && <Fields fields={fields} />];
          })}
          {more}
        </Part>
      )}
      {step.footprints.length > 0 && (
        <Part title="Stored">
          <Rows footprint={footprint} />
        </Part>
      )}
      {messages.length > 0 && (
        <Part title="Messages">
          <Messages messages={messages} />
        </Part>
      )}
      {errors.length > 0 && (
        <Part title="Errors in the server's log">
          <ServerLog entries={errors} first={FEW} />
        </Part>
      )}
      {appeared && (
        <Part title={after ? `Shown after ${after.action} ${after.target ?? ''}` : 'Shown'}>
          <Lines lines={appeared.lines} />
        </Part>
      )}
    </>
  );
}
