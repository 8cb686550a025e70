import { expect, test } from "bun:test";
import { createMask } from "../../src/base/secrets.ts";

const mask = createMask(["hunter22", "Bearer abcd1234", "1"]);

test.each([
  [
    { password: "x", nested: [{ api_key: "y", accessToken: 5 }] },
    { password: "***", nested: [{ api_key: "***", accessToken: "***" }] },
  ],
  [`use ghp_${"a".repeat(30)} now`, "use *** now"],
  ["postgres://ann:pw@db/x", "postgres://ann:***@db/x"],
  ["DB_PASSWORD=swordfish\nPORT=80", "DB_PASSWORD=***\nPORT=80"],
  ["user: ann\npassword: correct horse\nport: 80", "user: ann\npassword: ***\nport: 80"],
  ['api_key: "a b", next', 'api_key: "***", next'],
  [
    "curl -H 'X-Api-Key: x' -H 'Authorization: Basic eDp5' url",
    "curl -H 'X-Api-Key: ***' -H 'Authorization: Basic ***' url",
  ],
  ["Authorization: Basic eDp5", "Authorization: ***"],
  ['{"token": "a b", "passwd": 1234, "n": 5}', '{"token": "***", "passwd": ***, "n": 5}'],
  [String.raw`"{\"secret\":\"abc\"}"`, String.raw`"{\"secret\":\"***\"}"`],
  ['max_tokens: 5\n"password": {"type": "string"}', 'max_tokens: 5\n"password": {"type": "string"}'],
  ["it is hunter22, or abcd1234", "it is ***, or ***"],
  [
    ["1", "line 10"],
    ["***", "line 10"],
  ],
  [
    { max_tokens: 5, author: "Ann", key: "colour" },
    { max_tokens: 5, author: "Ann", key: "colour" },
  ],
])("masks %j", (value, masked) => {
  expect(mask(value)).toEqual(masked);
});
