import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const page = (title, body) =>
  `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${title}</title>${body}`;

const PAGES = {
  '/': page('Home', '<h1>Welcome</h1><a href="/form">Form</a>'),
  '/form': page(
    'Form',
    `<form onsubmit="event.preventDefault(); out.textContent = JSON.stringify([...new FormData(this)].map(([k, v]) => k + '=' + (v.name ?? v)))">
      <label>Name <input name="name" value="old"></label>
      <input name="note" placeholder="Your note" value="a">
      <label for="day">Day</label><input id="day" name="day" type="date">
      <label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
      <label><input type="checkbox" name="gift"> Gift</label>
      <label><input type="checkbox" name="news" checked> News</label>
      <label>Invoice <input type="file" name="file" hidden></label>
      <input type="hidden" name="token" value="t1">
      <div style="height: 2000px"></div><button>Send</button>
    </form><p id="out" data-testid="out"></p>`,
  ),
  '/list': page(
    'List',
    `<ul><li>Lamp <b>49.90</b> <button onclick="parentNode.remove()">Remove</button>
      <li>Desk <b>120.00</b> <button onclick="parentNode.remove()">Remove</button></ul>
    <button id="late" disabled onclick="this.textContent = 'Pressed'">Late</button><p hidden>Ghost</p>
    <button disabled><span>Never</span></button>
    <div style="position: relative"><button>Under</button><div id="veil" style="position: absolute; inset: 0"></div></div>
    <x-card></x-card><x-note><x-time>2020-01-01</x-time></x-note>
    <script>setTimeout(() => (late.disabled = false), 300);
      document.querySelector('x-time').attachShadow({ mode: 'open' }).append('3 years ago');
      document.querySelector('x-card').attachShadow({ mode: 'open' }).innerHTML = '<i>In the shadow</i>'</script>`,
  ),
  '/pay': page(
    'Pay',
    `<label>Card <input id="card" style="position: fixed; top: 200px; left: 0; width: 200px"></label><p role="alert" id="problem"></p>
    <button onclick="post('/api/pay').then((r) => r.json()).then(() => (location = '/'))">Pay now</button>
    <button onclick="post('/api/broken').then(() => (problem.textContent = 'Confirmed'))">Pay badly</button>
    <button onclick="post('/api/never', AbortSignal.timeout(200)).catch(() => (problem.textContent = 'Something went wrong'))">Pay slowly</button>
    <button onclick="post('/api/never')">Pay for ever</button>
    <button onclick="post('/api/late')">Pay late</button>
    <button onclick="console.warn('About to fail'); missing()">Crash</button>
    <script>const post = (url, signal) => fetch(url, { method: 'POST', signal, body: '{"query":"mutation Pay { pay }"}', headers: { 'content-type': 'application/json' } })</script>`,
  ),
  '/dialogs': page(
    'Dialogs',
    `<button onclick="out.textContent = confirm('Delete it?') ? 'Deleted' : 'Kept'">Delete</button>
    <button onclick="out.textContent = 'Hello ' + prompt('Name?')">Greet</button>
    <button onclick="window.open('/popup')">Sign in</button><a href="/report.csv">Report</a><p id="out"></p>`,
  ),
  '/door': page('Door', '<h1>Shop</h1><form method="post"><label>Kennwort <input type="password"></label></form>'),
  '/popup': page('Popup', `<button onclick="opener.out.textContent = 'Signed in'; window.close()">Allow</button>`),
  '/card': page(
    'Card',
    `<label>Number <input id="n"></label><button onclick="out.textContent = 'Paid with ' + n.value">Pay</button><p id="out"></p>`,
  ),
  '/gestures': page(
    'Gestures',
    `<style>div { height: 60px; touch-action: none; user-select: none }</style>
    <div id="pad">Pad</div><div id="a">Parcel</div><div id="b">Van</div><p id="log"></p><p style="height: 3000px"></p>
    <script>const note = (word) => (log.textContent += ' ' + word); let down;
      pad.ontouchstart = (e) => note('touch:' + e.isTrusted);
      pad.ondblclick = () => note('double');
      pad.onpointerdown = (e) => (down = e.timeStamp);
      pad.onpointerup = (e) => e.timeStamp - down > 800 && note('held');
      a.onpointerdown = () => (onpointerup = (e) => { onpointerup = null; note('dropped:' + document.elementFromPoint(e.x, e.y).id) });
      onscroll = () => scrollY > 200 && note('scrolled')</script>`,
  ),
};

/** A small site for the page agents to work on. `requests` is everything that it was asked for. */
export async function startPages() {
  const requests: any[] = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://site');
    requests.push({ path: pathname, method: request.method, headers: request.headers, body: await text(request) });
    const send = (status, type, body, headers = {}) =>
      response.writeHead(status, { 'content-type': type, 'cache-control': 'no-store', ...headers }).end(body);
    const json = (status, body, headers = {}) => send(status, 'application/json', JSON.stringify(body), headers);
    if (pathname in PAGES) send(200, 'text/html', PAGES[pathname]);
    else if (pathname === '/html') send(200, 'text/html', page('Given', searchParams.get('body')));
    else if (pathname === '/status') send(Number(searchParams.get('is')), 'text/html', searchParams.get('body') ?? '');
    else if (pathname === '/redirect') send(302, 'text/plain', '', { location: searchParams.get('to') });
    else if (pathname === '/leave') send(303, 'text/plain', '', { location: '/door', 'set-cookie': 'sid=; Max-Age=0' });
    else if (pathname === '/report.csv') send(200, 'text/csv', 'a,b\n1,2\n', { 'content-disposition': 'attachment' });
    else if (pathname === '/api/pay')
      json(201, { paid: true }, { 'set-cookie': ['paid=1; Path=/; HttpOnly', 'b=2; Path=/'] });
    else if (pathname === '/api/broken') json(500, { error: 'ledger is down' });
    else if (pathname === '/api/late') setTimeout(() => json(200, {}), 1300);
    else if (pathname === '/api/open') json(200, {}, { 'access-control-allow-origin': '*' });
    else if (pathname !== '/api/never') send(404, 'text/plain', 'Not found');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as any).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

/** The path of a page with this body. */
export const html = (body) => `/html?body=${encodeURIComponent(body)}`;
