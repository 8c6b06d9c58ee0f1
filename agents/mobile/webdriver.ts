/** The little of the WebDriver protocol that the agent needs. */
import { messageOf } from '../../shared/text.ts';
import { deviceLost } from '../drivers/page/driver.ts';
import { StepFailure } from '../kit/failure.ts';

export const PHONE = 'the phone';

const ELEMENT_KEY = 'element-6066-11e4-a52e-4f735466cecf';
const GONE =
  /chrome not reachable|disconnected:|tab crashed|session deleted|Could not proxy|instrumentation process is not running/i;
const CLOSE_MS = 10_000;

type Method = 'GET' | 'POST' | 'DELETE';

export interface ElementRef {
  [ELEMENT_KEY]: string;
}

export function pathOf(element: ElementRef): string {
  return `/element/${encodeURIComponent(element[ELEMENT_KEY])}`;
}

/** The server answered with an error; `code` is WebDriver's name for it. */
export class WebDriverError extends Error {
  override readonly name = 'WebDriverError';
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function hasCode(error: unknown, ...codes: string[]): error is WebDriverError {
  return error instanceof WebDriverError && codes.includes(error.code);
}

/** For a question that not every driver can answer. */
export function unlessRefused<Value>(asking: Promise<Value>): Promise<Value | undefined> {
  return asking.catch((error: unknown) => (error instanceof WebDriverError ? undefined : Promise.reject(error)));
}

export class WebDriverSession {
  /** As the server settled them. */
  readonly capabilities: Record<string, unknown>;
  /** Called when a dialog is in a command's way, before the command is sent again. */
  onDialog: (() => Promise<void>) | undefined;
  readonly #server: string;
  readonly #path: string;
  #pulse: NodeJS.Timeout | undefined;
  #loan: 'open' | 'ended' | undefined;

  private constructor(server: string, path: string, capabilities: Record<string, unknown>) {
    this.#server = server;
    this.#path = path;
    this.capabilities = capabilities;
  }

  static async start(server: string, capabilities: object): Promise<WebDriverSession> {
    const body = { capabilities: { alwaysMatch: capabilities, firstMatch: [{}] } };
    const made = await request<{ sessionId: string; capabilities: Record<string, unknown> }>(
      server,
      'POST',
      '/session',
      body,
    );
    const path = `/session/${encodeURIComponent(made.sessionId)}`;
    return new WebDriverSession(server, path, { ...capabilities, ...made.capabilities });
  }

  /** Closing what this gives leaves the session open, and keeps an action that was given up on from the next borrower. */
  lend(): WebDriverSession {
    const lent = new WebDriverSession(this.#server, this.#path, this.capabilities);
    lent.#loan = 'open';
    return lent;
  }

  /** Asks something that changes nothing, whenever no command has gone out for this long. */
  keepAlive(idleMs: number): void {
    this.#pulse = setTimeout(() => {
      this.get('/timeouts').catch(() => {});
    }, idleMs).unref();
  }

  get<Value>(path: string): Promise<Value> {
    return this.send('GET', path);
  }

  post<Value = void>(path: string, body: object = {}): Promise<Value> {
    return this.send('POST', path, body);
  }

  /** Runs a script in a page, or one of a driver's `mobile:` commands. */
  execute<Value = void>(script: string, ...args: unknown[]): Promise<Value> {
    return this.post('/execute/sync', { script, args });
  }

  /** Runs a script that gives a promise. XCUITest would not wait for one that `execute` returned. */
  async executeAsync<Value>(script: string, ...args: unknown[]): Promise<Value> {
    const settling = `const args = [...arguments], done = args.pop();
      (function () {${script}})(...args).then((value) => done({ value }), (error) => done({ thrown: String(error) }));`;
    const { value, thrown } = await this.post<{ value: Value; thrown?: string } | null>('/execute/async', {
      script: settling,
      args,
    }).then(
      // A dialog that opens ends the script with no answer.
      (answer) => answer ?? { value: null as Value, thrown: undefined },
    );
    if (thrown !== undefined) throw new WebDriverError('javascript error', thrown);
    return value;
  }

  async send<Value>(method: Method, path: string, body?: object): Promise<Value> {
    if (this.#loan === 'ended') throw deviceLost(PHONE, 'it was closed');
    this.#pulse?.refresh();
    try {
      return await request<Value>(this.#server, method, this.#path + path, body);
    } catch (error) {
      if (!(error instanceof WebDriverError)) throw deviceLost(PHONE, 'Appium stopped answering');
      if (error.code === 'invalid session id' || GONE.test(error.message)) throw deviceLost(PHONE, error.message);
      if (error.code !== 'unexpected alert open' || !this.onDialog) throw error;
      await this.onDialog();
      return this.send(method, path, body);
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.#pulse);
    this.#pulse = undefined;
    if (this.#loan) this.#loan = 'ended';
    else await request(this.#server, 'DELETE', this.#path, undefined, AbortSignal.timeout(CLOSE_MS)).catch(() => {});
  }
}

async function request<Value>(
  server: string,
  method: Method,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Value> {
  // `fetch` refuses a URL with a password in it, and repeats the password as it does.
  const { origin, pathname, username, password } = new URL(server);
  const login = Buffer.from(`${decodeURIComponent(username)}:${decodeURIComponent(password)}`).toString('base64');
  const response = await fetch(origin + pathname.replace(/\/$/, '') + path, {
    method,
    signal,
    body: body && JSON.stringify(body),
    headers: {
      'content-type': 'application/json; charset=utf-8',
      // Any command may carry a secret, and this keeps its body out of Appium's log.
      'x-appium-is-sensitive': 'true',
      ...(username && { authorization: `Basic ${login}` }),
    },
  }).catch((error: Error) => {
    throw new StepFailure('setup', `No Appium server answered at ${origin} (${messageOf(error.cause ?? error)}).`, {
      hint: "Start one with `npx appium`, or correct the system's `appium`.",
    });
  });
  const { value } = ((await response.json().catch(() => undefined)) ?? {}) as { value?: unknown };
  if (response.ok) return value as Value;
  const { error = 'unknown error', message = `HTTP ${response.status}` } = (value ?? {}) as Record<
    string,
    string | undefined
  >;
  const cause = message
    .replace(/^An unknown server-side error.*?Original error: /, '')
    .replace(/\s*\(Session info:[^]*/, '');
  throw new WebDriverError(error, cause.replace(/\s+/g, ' ').replace(/\.$/, ''));
}
