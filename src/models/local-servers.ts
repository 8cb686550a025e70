import { type Catalog, readCatalog } from "./openai/catalog.ts";
import { SERVER_KINDS, UNKNOWN_KIND } from "./openai/servers.ts";

const PROBE_MS = 1000;

/** The known servers that answer on these ports of this machine, by default their usual ones. No key is sent. */
export async function findLocalServers(
  signal: AbortSignal,
  ports = SERVER_KINDS.flatMap((kind) => kind.ports),
): Promise<{ name: string; host: URL }[]> {
  const caller = { signal: AbortSignal.any([signal, AbortSignal.timeout(PROBE_MS)]), notice() {} };
  const probes = ports.map(async (port) => {
    const url = new URL(`http://127.0.0.1:${port}`);
    const { kind = UNKNOWN_KIND } = await readCatalog(
      { url: new URL("/v1", url), name: "", startAdvice: "" },
      caller,
    ).catch((): Partial<Catalog> => ({}));
    return kind === UNKNOWN_KIND ? [] : { name: kind.name, host: kind.name === "Ollama" ? url : new URL("/v1", url) };
  });
  return (await Promise.all(probes)).flat();
}
