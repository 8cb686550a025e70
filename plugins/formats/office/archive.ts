// A zip archive, read by its directory, and the parts of an Office file in it.
import { posix } from "node:path";
import { fromBufferPromise } from "yauzl";
import { breathe, type ConvertContext } from "#plugin-api";
import { attribute, children, type Element, parseXml } from "./xml.ts";

export interface Archive {
  /** Gives nothing if there is no such entry. */
  bytes(path: string): Promise<Buffer | undefined>;
  xml(path?: string): Promise<Element | undefined>;
}

export interface Relation {
  /** The last word of its type's URI, such as `styles`. */
  type: string;
  /** A path in the archive, or the address of a link. */
  target: string;
}

export interface Part {
  xml: Element;
  relations: Map<string, Relation>;
  /** The charts and diagrams that it shows, by the ids of their relations. */
  graphics: Map<string, Element | undefined>;
}

export async function openArchive(blob: Blob, { name, limit, signal }: ConvertContext): Promise<Archive> {
  const zip = await fromBufferPromise(Buffer.from(await blob.arrayBuffer()));
  // An entry may carry a second name, which Office ignores.
  const entries = Map.groupBy(await Array.fromAsync(zip.eachEntry()), ({ fileNameRaw }) =>
    String(fileNameRaw).replaceAll("\\", "/").toLowerCase(),
  );
  limit.add(-blob.size, name);
  async function bytes(path: string): Promise<Buffer | undefined> {
    const [entry, ...others] = entries.get(path.toLowerCase()) ?? [];
    if (!entry) return undefined;
    // Programs differ in which of them they show.
    if (others.some(({ crc32 }) => crc32 !== entry.crc32)) throw new Error(`it has two different parts named ${path}`);
    // The library stops an entry that outgrows the size that it declares.
    limit.add(entry.uncompressedSize, `What ${name} unpacks to`);
    await breathe(signal);
    const whole = Buffer.allocUnsafe(entry.uncompressedSize);
    let size = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) size += chunk.copy(whole, size);
    if (Bun.hash.crc32(whole) !== entry.crc32) throw new Error(`its part ${path} is damaged`);
    return whole;
  }
  async function xml(path = ""): Promise<Element | undefined> {
    const found = await bytes(path);
    return found?.length ? parseXml(found) : undefined;
  }
  return { bytes, xml };
}

/** Those of the archive as a whole have the empty path. */
export async function relationsOf(archive: Archive, path: string): Promise<Map<string, Relation>> {
  const folder = posix.dirname(path);
  const list = await archive.xml(posix.join(folder, "_rels", `${posix.basename(path)}.rels`));
  return new Map(
    children(list).map((one) => {
      const given = attribute(one, "Target") ?? "";
      const isLink = attribute(one, "TargetMode") === "External";
      const target = isLink ? given : posix.resolve("/", folder, given.replaceAll("\\", "/")).slice(1);
      return [attribute(one, "Id") ?? "", { type: posix.basename(attribute(one, "Type") ?? ""), target }];
    }),
  );
}

export const targetsOf = (relations: Map<string, Relation>, type: string): string[] =>
  [...relations.values()].flatMap((relation) => (relation.type === type ? relation.target : []));

export async function openPart(archive: Archive, path = ""): Promise<Part> {
  const xml = await archive.xml(path);
  if (!xml) throw new Error(`its part ${path} is missing`);
  const relations = await relationsOf(archive, path);
  const graphics: Part["graphics"] = new Map();
  for (const [id, { type, target }] of relations)
    if (type === "chart" || type === "diagramData") graphics.set(id, await archive.xml(target));
  return { xml, relations, graphics };
}
