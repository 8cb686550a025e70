import { expect, test } from "bun:test";
import { baseOf, parseHost } from "../../src/system/address.ts";

test.each([
  ["", "http://127.0.0.1:11434"],
  ["box", "http://box:11434"],
  ["box:80", "http://box"],
  [":8080", "http://127.0.0.1:8080"],
  ["http://box", "http://box"],
  ["https://ann:pw@box/ollama/", "https://box/ollama"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  ["::1", "http://[::1]:11434"],
  ["[::]:99", "http://[::1]:99"],
  [' "localhost:99" ', "http://localhost:99"],
])("%j is %s", (given, base) => {
  expect(baseOf(parseHost(given))).toBe(base);
});

test.each(["box:port", "ftp://box", "a b"])("%j is refused by name", (given) => {
  expect(() => parseHost(given)).toThrow(given);
});
