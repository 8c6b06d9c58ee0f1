/** The shop listens on loopback and holds nothing of value, so its credentials are fixed and public. */
export const CREDENTIALS = {
  /** Of each of the `ACCOUNTS`. */
  SHOP_PASSWORD: 'brass-and-enamel-1',
  /** Of the user `reader`, for the ledger's OData service. */
  ERP_PASSWORD: 'double-entry-1494',
  /** The bearer token of the mail API. */
  MAIL_TOKEN: 'poste-restante-27',
  /** The bearer token of the payment provider's webhook. */
  WEBHOOK_TOKEN: 'registered-post-9',
};

export const APPROVER = 'approver';
export const ACCOUNTS = ['ada', 'buyer', APPROVER];
