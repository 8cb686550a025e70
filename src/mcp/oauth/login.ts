import { AgentError, messageOf } from "../../base/errors.ts";
import { patientFetch } from "../../system/net.ts";
import type { Address } from "../http-link.ts";
import { sdkFor } from "../sdk/index.ts";
import { McpServer } from "../server.ts";
import { providerFor } from "./provider.ts";
import { Login } from "./redirect.ts";

const LOGIN_SECONDS = 600;

/** For a server that lists its tools to anybody, and wants a login only for calls. */
async function logInUnasked({ url: serverUrl, oauth = {} }: Address, login: Login): Promise<void> {
  const { auth, discoverOAuthProtectedResourceMetadata } = await sdkFor().http();
  const isProtected = await discoverOAuthProtectedResourceMetadata(serverUrl, {}, patientFetch).then(
    Boolean,
    () => false,
  );
  const provider = isProtected && (await providerFor(serverUrl, oauth, login));
  if (!provider || (await auth(provider, { serverUrl, fetchFn: patientFetch })) === "AUTHORIZED") return;
  await auth(provider, { serverUrl, fetchFn: patientFetch, authorizationCode: (await login.grant()).code });
}

/** Takes a person through a server's login and stores the tokens. Gives false if the server wanted none. */
export async function logIn(
  name: string,
  address: Address,
  lifetime: AbortSignal,
  show: (url: URL) => void,
): Promise<boolean> {
  using login = new Login(show, lifetime, address.oauth?.port);
  const server = new McpServer(name, { ...address, startTimeout: LOGIN_SECONDS }, { lifetime, login, notice() {} });
  try {
    await server.start();
    if (!login.wasAskedFor) await logInUnasked(address, login);
    return login.wasAskedFor;
  } catch (error) {
    throw error instanceof AgentError
      ? error
      : new AgentError("server_failed", `The login to "${name}" failed: ${messageOf(error)}`);
  } finally {
    await server.close();
  }
}
