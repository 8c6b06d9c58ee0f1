/** A mail, an event or a frame. A mail's HTML is never drawn: it is the system's, and stays text. */
import type { VNode } from 'preact';
import { textOf } from '../../../../shared/json.ts';
import { isMail, type Message } from '../../../../shared/message.ts';
import type { SeenMessage } from '../../../log/messages.ts';
import { fieldsIn } from '../../bodies.ts';
import { describeMessage } from '../../message-text.ts';
import { useSome } from '../parts.tsx';
import { linkWith } from '../route.ts';
import { Fields, Lines } from './wire.tsx';

const FEW = 4;

export function Messages({ messages }: { messages: SeenMessage[] }): VNode {
  const [shown, more] = useSome(messages, FEW);
  return (
    <>
      {shown.map((seen) => (
        <>
          <ol class="chain">
            <li>
              <a href={linkWith({ event: String(seen.seq) })}>{describeMessage(seen)[0]}</a>
            </li>
          </ol>
          <Content message={seen.content} />
        </>
      ))}
      {more}
    </>
  );
}

export function Content({ message }: { message: Message }): VNode {
  const { body = null, text = '', from = '', links = [], attachments = [] } = message;
  if (!isMail(message)) return <Fields fields={fieldsIn(typeof body === 'object' && body ? body : { text })} />;
  const lines = textOf(text).split('\n');
  return (
    <>
      <Lines lines={lines.filter((line) => line.trim() !== '')} />
      <Fields fields={fieldsIn({ from, links, attachments })} />
    </>
  );
}
