import { untilAborted } from "../../base/abort.ts";

const CALLBACK_PATH = "/callback";

/** What the provider has published of itself. */
interface Provider {
  issuer: string;
  authorization_response_iss_parameter_supported?: unknown;
}

/** A person's login in a browser, which ends with a redirect to a listener on loopback. */
export class Login implements Disposable {
  readonly redirectUrl: string;
  /** Whether a server has asked for one. */
  wasAskedFor = false;
  readonly #listener: Bun.Server<undefined>;
  #state?: string;
  #provider?: Provider;
  #redirect = Promise.withResolvers<URLSearchParams>();

  constructor(
    private readonly show: (url: URL) => void | Promise<void>,
    private readonly signal: AbortSignal,
    port = 0,
  ) {
    this.#listener = Bun.serve({
      hostname: "127.0.0.1",
      port,
      fetch: (request) => this.#receive(new URL(request.url)),
    });
    this.redirectUrl = this.#listener.url.origin + CALLBACK_PATH;
  }

  newState(): string {
    this.#state = crypto.randomUUID();
    this.#redirect = Promise.withResolvers();
    return this.#state;
  }

  async begin(url: URL, provider?: Provider): Promise<void> {
    // It comes from the server, and goes to whatever opens such addresses.
    if (!/^https?:$/.test(url.protocol)) throw new Error(`its login page is no web address: ${url.protocol}`);
    this.wasAskedFor = true;
    this.#provider = provider;
    await this.show(url);
  }

  /** The issuer is checked first (RFC 9207), since not even the error of another provider may be shown. */
  async grant(): Promise<{ code: string; issuer?: string }> {
    const answer = await untilAborted(this.#redirect.promise, this.signal);
    const [code, issuer] = [answer.get("code"), answer.get("iss") ?? undefined];
    const { issuer: expected, authorization_response_iss_parameter_supported: isPromised } = this.#provider ?? {};
    if (issuer === undefined && isPromised === true)
      throw new Error(`the login does not name its issuer, though ${expected} says that it always does.`);
    if (issuer !== undefined && expected && issuer !== expected)
      throw new Error(`the login came from ${issuer}, not ${expected}.`);
    if (!code) throw new Error(`the login was refused: ${answer.get("error_description") ?? answer.get("error")}`);
    return { code, issuer };
  }

  [Symbol.dispose](): void {
    void this.#listener.stop();
  }

  /** Any page in the browser can call this address. Only the provider knows the state. */
  #receive({ pathname, searchParams }: URL): Response {
    if (pathname !== CALLBACK_PATH || searchParams.get("state") !== this.#state) {
      return new Response("This is not the login that agent is waiting for.", { status: 400 });
    }
    this.#state = undefined;
    this.#redirect.resolve(searchParams);
    return new Response("You can close this page and go back to the terminal.");
  }
}
