import type { OAuthClientProvider, OAuthDiscoveryState } from "@modelcontextprotocol/client";
import { patientFetch } from "../../system/net.ts";
import { Unauthorized } from "../peer.ts";
import { SDKS, sdkFor } from "../sdk/index.ts";
import type { Login } from "./redirect.ts";
import { type Credentials, loadCredentials, saveCredentials } from "./store.ts";

export interface OAuthOptions {
  grant?: "authorization_code" | "client_credentials";
  clientId?: string;
  clientSecret?: string;
  privateKey?: string;
  algorithm?: string;
  issuer?: string;
  clientMetadataUrl?: string;
  scope?: string;
  port?: number;
}

const CLIENT_NAME = "agent";

/** Gives nothing when there is no way to get a token, so that a run registers no client behind the user's back. */
export async function providerFor(
  url: string,
  options: OAuthOptions,
  login?: Login,
): Promise<OAuthClientProvider | undefined> {
  const { grant, clientId = "", clientSecret = "", privateKey, algorithm = "RS256", scope, issuer } = options;
  if (grant !== "client_credentials")
    return login || loadCredentials(url)?.tokens ? personProvider(url, options, login) : undefined;
  const { ClientCredentialsProvider, PrivateKeyJwtProvider } = await sdkFor().http();
  const common = { clientId, scope, clientName: CLIENT_NAME, expectedIssuer: issuer };
  return privateKey
    ? new PrivateKeyJwtProvider({ ...common, privateKey, algorithm })
    : new ClientCredentialsProvider({ ...common, clientSecret });
}

/** Of an OpenID provider's metadata the first SDK drops the keys that it does not know, such as the promise of `iss`. */
async function wholeMetadata(found?: OAuthDiscoveryState): Promise<OAuthDiscoveryState["authorizationServerMetadata"]> {
  const metadata = found?.authorizationServerMetadata;
  if (!metadata || !("subject_types_supported" in metadata)) return metadata;
  const { discoverAuthorizationServerMetadata } = await SDKS.v2.http();
  const options = { fetchFn: patientFetch, skipIssuerValidation: true };
  return { ...(await discoverAuthorizationServerMetadata(found.authorizationServerUrl, options)), ...metadata };
}

/** With a login it starts from nothing. Without, it uses and refreshes what the last login stored. */
function personProvider(url: string, options: OAuthOptions, login?: Login): OAuthClientProvider {
  const { clientId, clientSecret, clientMetadataUrl, scope } = options;
  // The SDK takes a provider with no redirect for one that needs no person.
  const redirectUrl = login?.redirectUrl ?? "http://127.0.0.1/callback";
  const fresh: Credentials = { client: clientId ? { client_id: clientId, client_secret: clientSecret } : undefined };
  // Read each time, since another run may have used up the refresh token.
  const current = (): Credentials => (login ? fresh : (loadCredentials(url) ?? {}));
  const needLogin = (): never => {
    throw new Unauthorized("Unauthorized");
  };
  let verifier = "";
  let discovered: OAuthDiscoveryState | undefined;

  return {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: CLIENT_NAME,
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
      scope,
      // An OpenID provider takes a client for a web site otherwise, and refuses its redirect to loopback.
      ...{ application_type: "native" },
    },
    clientInformation: () => current().client,
    saveClientInformation(client) {
      fresh.client = client;
    },
    tokens: () => current().tokens,
    saveTokens(tokens) {
      saveCredentials(url, { client: current().client, tokens });
      fresh.tokens = tokens;
    },
    invalidateCredentials: needLogin,
    discoveryState: () => discovered,
    saveDiscoveryState(state) {
      discovered = state;
    },
    state: () => (login ?? needLogin()).newState(),
    redirectToAuthorization: async (page) => login?.begin(page, await wholeMetadata(discovered)),
    saveCodeVerifier(value) {
      verifier = value;
    },
    codeVerifier: () => verifier,
  };
}
