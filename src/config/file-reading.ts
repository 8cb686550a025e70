import { formats } from "../../plugins/formats/index.ts";
import type { FileReading } from "../input/file-reading.ts";
import { SizeLimit } from "../input/text.ts";
import type { Config } from "./schema.ts";

/** How this config has files read. It needs no server and no `setup`, so input can be read while those start. */
export const fileReadingOf = (
  { maxInput, converters, plugins = [] }: Pick<Config, "maxInput" | "converters" | "plugins">,
  { notice, signal }: Pick<FileReading, "notice" | "signal">,
  prompt?: string,
): FileReading => ({
  limit: new SizeLimit(maxInput),
  converters: [...plugins, formats()].flatMap(({ converters = [] }) => converters),
  commands: converters,
  notice,
  signal,
  prompt,
});
