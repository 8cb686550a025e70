// The official suite in client mode. `npm run test:servers` runs it.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT, sandbox } from "../support/sandbox.ts";

/**
 * The least checks that each scenario must pass, since a client that does nothing "passes" with none. Left out:
 * auth/cross-app-access-complete-flow, which the SDK cannot do, and auth/offline-access-scope, whose runner fetches an
 * outside address. Each authorized request counts as a check, and the optional GET may lose a race with the end.
 */
const CHECKS = {
  initialize: 1,
  tools_call: 1,
  "elicitation-sep1034-client-defaults": 5,
  "sse-retry": 3,
  "auth/metadata-default": 12,
  "auth/metadata-var1": 12,
  "auth/metadata-var2": 12,
  "auth/metadata-var3": 12,
  "auth/basic-cimd": 12,
  "auth/scope-from-www-authenticate": 13,
  "auth/scope-from-scopes-supported": 13,
  "auth/scope-omitted-when-undefined": 13,
  "auth/scope-step-up": 19,
  "auth/scope-retry-limit": 18,
  "auth/token-endpoint-auth-basic": 17,
  "auth/token-endpoint-auth-post": 17,
  "auth/token-endpoint-auth-none": 17,
  "auth/pre-registration": 12,
  "auth/2025-03-26-oauth-metadata-backcompat": 11,
  "auth/2025-03-26-oauth-endpoint-fallback": 6,
  "auth/resource-mismatch": 3,
  "auth/offline-access-not-supported": 13,
  "auth/client-credentials-jwt": 7,
  "auth/client-credentials-basic": 7,
};

const NEWEST_CHECKS = {
  tools_call: 1,
  "request-metadata": 1,
  "sep-2322-client-request-state": 1,
  "http-standard-headers": 1,
  "http-invalid-tool-headers": 1,
  "json-schema-ref-no-deref": 1,
};
const CASES = [
  ...Object.entries(CHECKS).flatMap((entry) => ["v1", "v2"].map((sdk) => [...entry, sdk, ""])),
  ...Object.entries(NEWEST_CHECKS).map((entry) => [...entry, "v2", "--spec-version 2026-07-28"]),
];

test.each(CASES)("%s passes %d checks on the SDK %s %s", async (scenario, least, sdk, revision) => {
  const suite = join(ROOT, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
  const client = `"${process.execPath}" "${join(import.meta.dir, "conformance-client.ts")}" ${revision ? "" : sdk}`;
  const { code, stdout, stderr } = await sandbox().shell(
    `"${process.execPath}" "${suite}" client --command '${client}' --scenario ${scenario} ${revision}`,
  );
  const [, passed, failed] = /Passed: (\d+)\/\d+, (\d+) failed/.exec(stdout + stderr) ?? [];
  expect([code, Number(failed)], stdout + stderr).toEqual([0, 0]);
  expect(Number(passed)).toBeGreaterThanOrEqual(least);
});
