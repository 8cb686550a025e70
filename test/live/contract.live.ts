// `npm run test:live` runs these, and names real servers that each have SmolLM2-135M as `tiny`.
import { describe, setDefaultTimeout } from "bun:test";
import { contract } from "../support/contract.ts";
import { sandbox } from "../support/sandbox.ts";

setDefaultTimeout(600_000);

describe.each(Object.entries(JSON.parse(process.env.LIVE_SERVERS)))("%s", (_name, url) => {
  contract(() => {
    const box = sandbox();
    box.env.OLLAMA_HOST = url;
    return box;
  });
});
