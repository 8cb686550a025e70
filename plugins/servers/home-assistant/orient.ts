// Reads the list of devices from the server's prompt, and shows it in a third of the tokens.
import { type CallRecord, type Context, type Orientation, PROMPT_TOOL, type Tool } from "#plugin-api";
import { namedIn } from "../../named.ts";
import { tryRead, withinBudget } from "../../reads.ts";

interface Device {
  name: string;
  domain: string;
  area?: string;
}

const DEVICE = /^- names: (.+)\n {2}domain: (.+)\n(?: {2}areas: (.+)\n)?/gm;
const SENSOR = /^(binary_)?sensor$/;
const MOST_NAMED = 4;

const unquoted = (text: string): string =>
  text.replace(/^'(.*)'$/, (_all, inner: string) => inner.replaceAll("''", "'"));

const withArea = ({ name, area }: Device): string => (area ? `${name} (in ${area})` : name);

/** A small model fills in every filter that it is shown, and each device can be reached by its name and domain. */
function withoutDeviceClass(tool: Tool): Tool {
  const { device_class: classes, ...properties } = Object(tool.inputSchema.properties);
  return classes && properties.name && properties.domain
    ? { ...tool, inputSchema: { ...tool.inputSchema, properties } }
    : tool;
}

function adviceOnName({ status, arguments: { name } }: CallRecord, devices: Device[]): string | undefined {
  const same = devices.filter(
    (device) => device.name.toLowerCase() === String(name).toLowerCase() && !SENSOR.test(device.domain),
  );
  const calls = same.map(({ name, domain }) => JSON.stringify({ name, domain: [domain] }));
  return status === "error" && calls.length > 0 ? `That device is reached with just ${calls.join(" or ")}.` : undefined;
}

export async function orient(server: string, ctx: Context): Promise<Orientation> {
  const prompt = `${(await tryRead(server, PROMPT_TOOL, {}, ctx)) ?? ""}\n`;
  const devices = [...prompt.matchAll(DEVICE)].map(
    ([, name = "", domain = "", area]): Device => ({ name: unquoted(name), domain, area: area && unquoted(area) }),
  );
  if (devices.length === 0) return {};
  const list = [...Map.groupBy(devices, ({ domain }) => domain)].map(
    ([domain, own]) => `${domain}: ${own.map(withArea).join(", ")}\n`,
  );
  const text = prompt.replace(DEVICE, () => list.splice(0).join(""));
  const controlled = devices.filter(({ domain }) => !SENSOR.test(domain));
  return {
    text: withinBudget(text.trim(), `the devices of ${server}`, ctx),
    async lookUp({ prompt }) {
      const names = namedIn(
        prompt,
        controlled.map(({ name }) => name),
      ).slice(0, MOST_NAMED);
      const named = controlled
        .filter(({ name }) => names.includes(name))
        .map(({ name, domain }) => JSON.stringify({ name, domain: [domain] }));
      return { texts: named.length > 0 ? [`Devices that the request may mean: ${named.join(", ")}`] : [] };
    },
    offer: withoutDeviceClass,
    afterCall: (call) => adviceOnName(call, devices),
  };
}
