/** The receipt that a customer gets by mail, where the shop has been given a mail server. */
import { html } from 'hono/html';
import { messageOf } from '../../shared/text.ts';
import { priceOf } from './catalog.ts';
import type { Order } from './orders.ts';

export class Receipts {
  constructor(
    private readonly smtp: string | undefined,
    private readonly shopUrl: string,
  ) {}

  /** The customer does not wait for it, and an order stands even if its receipt is lost. */
  sendLater(order: Order): void {
    if (this.smtp === undefined) return;
    this.send(this.smtp, order).catch((error: unknown) =>
      console.error(`The receipt for ${order.number} was not sent: ${messageOf(error)}`),
    );
  }

  private async send(smtp: string, { number, user, cents }: Order): Promise<void> {
    const { createTransport } = await import('nodemailer');
    const [total, link] = [priceOf(cents), `${this.shopUrl}/orders/${number}`];
    const page = await html`<p>Thank you for your order ${number}.</p>
      <p>Total: <b>${total}</b></p>
      <p><a href="${link}">See your order</a></p>`;
    await createTransport(smtp).sendMail({
      from: 'Demo Shop <shop@example.test>',
      // A customer who signed in with a code is known by their address.
      to: user.includes('@') ? user : `${user}@example.test`,
      subject: `Order ${number} confirmed`,
      text: `Thank you for your order ${number}.\n\nTotal: ${total}\n\nSee your order: ${link}\n`,
      html: page.toString(),
    });
  }
}
