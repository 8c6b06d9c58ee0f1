// The script of every page. Each form names one of the `actions`, which is given the form's values.

/** What a planted fault may replace. */
const hooks = {
  patienceMs: 2000,
  paymentHeaders: () => ({ 'idempotency-key': crypto.randomUUID() }),
  shouldRetry: (answer) => answer.status === 503,
  isPaid: (answer) => answer.ok,
};

const SORRY = 'Something went wrong. Please try again.';

async function call(method, path, json, { headers, signal } = {}) {
  const response = await fetch(path, {
    method,
    headers: { ...(json && { 'content-type': 'application/json' }), ...headers },
    body: JSON.stringify(json),
    signal,
  });
  const text = await response.text();
  return { ok: response.ok, status: response.status, body: text ? JSON.parse(text) : {} };
}

/** An error whose message is meant for the customer. */
class Refusal extends Error {
  constructor({ status, body }) {
    super(status < 500 && body.error ? body.error : SORRY);
  }
}

async function send(method, path, json) {
  const answer = await call(method, path, json);
  if (!answer.ok) throw new Refusal(answer);
  return answer.body;
}

function showCount(count) {
  top.document.querySelector('[data-testid=cart]').textContent = `${count} ${count === 1 ? 'item' : 'items'}`;
}

/** Writes to the top page, since the card form may be in a frame. */
function showOutcome(heading, number = '') {
  const outcome = top.document.querySelector('#outcome');
  outcome.querySelector('h2').textContent = heading;
  outcome.querySelector('p').textContent = number;
  outcome.hidden = false;
  top.document.querySelector('#payment').hidden = true;
  showCount(0);
}

async function requestPayment(payment) {
  const headers = hooks.paymentHeaders();
  const attempt = () => call('POST', '/api/pay', payment, { headers, signal: AbortSignal.timeout(hooks.patienceMs) });
  try {
    const answer = await attempt();
    return hooks.shouldRetry(answer) ? await attempt() : answer;
  } catch (error) {
    // Only the answer may have been lost, so look before telling the customer that the payment failed.
    const { order } = await send('GET', `/api/carts/${payment.cart}`);
    if (!order) throw error;
    return { ok: true, status: 201, body: { number: order } };
  }
}

async function orderByWallet(cart) {
  try {
    const { payment } = await send('POST', '/api/payments', { cart });
    return (await send('POST', `/api/payments/${payment}/return`)).number;
  } catch (error) {
    // The provider's webhook may yet complete the order.
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const { order } = await send('GET', `/api/carts/${cart}`);
    if (!order) throw error;
    return order;
  }
}

const actions = {
  async signIn(credentials) {
    await send('POST', '/api/login', credentials);
    location.assign('/');
  },
  async sendCode({ email }) {
    await send('POST', '/api/codes', { email });
    document.querySelector('#code [name=email]').value = email;
    document.querySelector('#code').hidden = false;
  },
  async signInWithCode(credentials) {
    await send('POST', '/api/login/code', credentials);
    location.assign('/');
  },
  async addToCart({ cart, sku, quantity }, form) {
    const item = { quantity: Number(quantity) + 1 };
    const { count } = await send('PUT', `/api/carts/${cart}/items/${sku}`, item);
    form.elements.quantity.value = item.quantity;
    showCount(count);
  },
  async pay(payment) {
    const answer = await requestPayment(payment);
    if (!hooks.isPaid(answer)) throw new Refusal(answer);
    showOutcome('Order confirmed', answer.body.number);
  },
  async payByWallet({ cart }) {
    showOutcome('Order confirmed', await orderByWallet(cart));
  },
  async requestApproval({ cart }) {
    const { number } = await send('POST', '/api/orders', { cart });
    showOutcome('Sent for approval', number);
  },
  async approve({ number }, form) {
    await send('POST', `/api/orders/${number}/approval`);
    form.replaceChildren('Approved');
  },
};

document.addEventListener('submit', async (event) => {
  event.preventDefault();
  const form = event.target;
  const button = form.querySelector('button');
  const alert = form.querySelector('[role=alert]');
  button.disabled = alert.hidden = true;
  try {
    await actions[form.dataset.action](Object.fromEntries(new FormData(form)), form);
  } catch (error) {
    alert.textContent = error instanceof Refusal ? error.message : SORRY;
    alert.hidden = false;
  } finally {
    button.disabled = false;
  }
});
