export interface Mail {
  to: string;
  subject: string;
  text: string;
}

const DELIVERY_MS = 200;

/** Catches the shop's mail, as a test environment's mail service does. Delivery takes a moment. */
export class Mailbox {
  private readonly delivered: Mail[] = [];

  send(mail: Mail): void {
    setTimeout(() => this.delivered.unshift(mail), DELIVERY_MS).unref();
  }

  /** Newest first. */
  sentTo(address: string): Mail[] {
    return this.delivered.filter(({ to }) => to === address.toLowerCase());
  }
}
