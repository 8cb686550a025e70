import { isObject, type JsonObject, parseJson, scalarsIn } from "../base/json.ts";
import type { Image } from "../core/messages.ts";
import type { ToolResult } from "../core/tools.ts";

const TEXT_TYPE = /^text\/|[/+](x-)?(json|ndjson|jsonl|xml|yaml|toml|javascript|sql)$/;
/** Any other kind would make the model's server refuse the whole request. */
const IMAGE_TYPE = /^image\/(png|jpe?g|webp|gif)$/;
const DATA_URL = /^\s*data:([^;,]*)[^,]*,/;

const objectsIn = (value: unknown): JsonObject[] => [value].flat().filter(isObject);

/** Bytes become text, an image or a short placeholder, and never base64 in the text. */
function fromBytes(data: unknown, mimeType: unknown, label: string, images: Image[]): string {
  const declared = typeof mimeType === "string" ? mimeType : DATA_URL.exec(String(data))?.[1];
  const type = declared?.replace(/;.*/s, "").trim().toLowerCase() || "unknown type";
  const bytes = Buffer.from(String(data).replace(DATA_URL, ""), "base64");
  if (TEXT_TYPE.test(type) && !bytes.includes(0)) return bytes.toString();
  if (IMAGE_TYPE.test(type) && bytes.length > 0) images.push({ data: bytes.toString("base64"), mimeType: type });
  return `[${label}: ${type}, ${bytes.length} bytes]`;
}

function fromResource({ uri, text, blob, mimeType }: JsonObject, images: Image[]): string {
  return typeof text === "string" ? text : fromBytes(blob ?? "", mimeType, `resource ${uri}`, images);
}

function fromPart(part: JsonObject, images: Image[]): string {
  switch (part.type) {
    case "text":
      return String(part.text ?? "");
    case "image":
    case "audio":
      return fromBytes(part.data ?? "", part.mimeType, part.type, images);
    case "resource":
      return objectsIn(part.resource)
        .map((resource) => fromResource(resource, images))
        .join("\n");
    case "resource_link":
      return `[link: ${[part.uri, part.name, part.description].filter(Boolean).join(" - ")}]`;
    default:
      return `[content of the unknown type ${part.type}]`;
  }
}

function collect(items: JsonObject[], toText: (item: JsonObject, images: Image[]) => string): ToolResult {
  const images: Image[] = [];
  const text = items.map((item) => toText(item, images)).join("\n");
  return { text, ...(images.length > 0 && { images }) };
}

/** Whether the content already says what the structured form does: as JSON, or as the strings that it wraps. */
function repeats(parts: JsonObject[], structured: unknown): boolean {
  const held = parts.flatMap((part) => [...scalarsIn(part), ...scalarsIn(parseJson(String(part.text)) ?? [])]);
  const known = new Set(held);
  const isSaid = (value: string): boolean =>
    known.has(value) || (value.length > 40 && held.some((text) => text.includes(value)));
  return parts.length > 0 && scalarsIn(structured).every(isSaid);
}

export function toToolResult({ content, structuredContent, isError }: JsonObject): ToolResult {
  const parts = objectsIn(content);
  const result = collect(parts, fromPart);
  const structured =
    structuredContent != null && !repeats(parts, structuredContent) ? JSON.stringify(structuredContent) : "";
  return { ...result, text: [result.text, structured].filter(Boolean).join("\n"), isError: isError === true };
}

export const resourceContents = ({ contents }: JsonObject): ToolResult => collect(objectsIn(contents), fromResource);

export function promptContents({ messages }: JsonObject): ToolResult {
  const all = objectsIn(messages);
  const isDialogue = all.some(({ role }) => role !== "user");
  return collect(all, ({ role, content }, images) => {
    const text = objectsIn(content)
      .map((part) => fromPart(part, images))
      .join("\n");
    return isDialogue ? `${role}: ${text}` : text;
  });
}
