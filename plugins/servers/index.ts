import type { Plugin } from "#plugin-api";
import { excel } from "./excel.ts";
import { fetch } from "./fetch.ts";
import { files } from "./files.ts";
import { git } from "./git.ts";
import { homeAssistant } from "./home-assistant.ts";
import { memory } from "./memory.ts";
import { playwright } from "./playwright.ts";
import { postgres } from "./postgres.ts";
import { redis } from "./redis.ts";
import { sql, sqlite } from "./sqlite.ts";

/** The profiles of well-known servers. Always on, but for a server whose entry has `profile: false`. */
export const servers = (): Plugin => ({
  name: "servers",
  profiles: [files, sql, sqlite, git, memory, fetch, playwright, redis, excel, postgres, homeAssistant],
});
