// Reads the list of devices from the server's prompt, and shows it in a third of the tokens.
import { type CallRecord, type Context, isSmall, type Orientation, PROMPT_TOOL, type Tool } from "#plugin-api";
import { requiredOf } from "../../lib/local-files.ts";
import { hasEveryWord, wordsIn } from "../../lib/named.ts";
import { tryRead, withinBudget } from "../../lib/reads.ts";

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

/** The devices whose name the prompt has, or else the few that share the most words with it. An area alone names none. */
function devicesMeant(prompt: string, devices: Device[]): Device[] {
  const named = devices.filter(({ name }) => hasEveryWord(prompt, name));
  if (named.length > 0) return named;
  const said = new Set(wordsIn(prompt));
  const scores = devices.map(({ name, domain, area = "" }) => {
    const shared = said.intersection(new Set(wordsIn(`${name} ${domain} ${area}`)));
    return shared.isSubsetOf(new Set(wordsIn(area))) ? 0 : shared.size;
  });
  const best = devices.filter((_, at) => scores[at] === Math.max(1, ...scores));
  return best.length <= MOST_NAMED ? best : [];
}

/** Given the choice, a small model picks a whole area, or makes one up, where one device is meant. */
function byNameAlone(tool: Tool, names?: string[]): Tool {
  const { area: _area, floor: _floor, ...properties } = Object(tool.inputSchema.properties);
  if (!properties.name || requiredOf(tool).includes("area")) return tool;
  const name = names ? { type: "string", enum: names } : properties.name;
  return { ...tool, inputSchema: { ...tool.inputSchema, properties: { ...properties, name } } };
}

const callFor = ({ name, domain }: Device): string => JSON.stringify({ name, domain: [domain] });

function adviceOnName({ status, held, arguments: { name } }: CallRecord, devices: Device[]): string | undefined {
  const calls = devices.filter((device) => device.name.toLowerCase() === String(name).toLowerCase()).map(callFor);
  return status === "error" && !held && calls.length > 0
    ? `That device is reached with just ${calls.join(" or ")}.`
    : undefined;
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
      const meant = devicesMeant(prompt, controlled).map((device) =>
        device.domain === "vacuum" ? `${callFor(device)}, which only the vacuum tools control` : callFor(device),
      );
      return { texts: meant.length > 0 ? [`Devices that the request may mean: ${meant.join(", ")}`] : [] };
    },
    offer(tool, { prompt }, { model }) {
      if (!isSmall(model)) return tool;
      const own = controlled.filter(({ domain }) => tool.tool.startsWith(`${domain}__`)).map(({ name }) => name);
      if (own.length > 0 && own.length <= MOST_NAMED) return byNameAlone(tool, own);
      const names = [...new Set(devicesMeant(prompt, controlled).map(({ name }) => name))];
      const isNamed = names.length === 1 || names.some((name) => hasEveryWord(prompt, name));
      return isNamed ? byNameAlone(tool) : tool;
    },
    afterCall: (call) => adviceOnName(call, controlled),
  };
}
