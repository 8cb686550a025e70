import { canonicalJson, copyJson } from "../../base/json.ts";
import type { Question } from "../../core/question.ts";
import type { ToolCall, ToolDefinition } from "../../core/tools.ts";
import { describeDifference } from "./difference.ts";
import type { Answered, Asked, Entry } from "./format.ts";
import { isAnswered, isAsked, type SentRequest } from "./format.ts";

type Kind = Asked["type"];
type Content = SentRequest | Pick<ToolCall, "server" | "tool" | "arguments"> | Question;

interface Cue {
  kind: Kind;
  content: Content;
  key: string;
  label: string;
  place: number;
  answered?: Answered;
}

const contentOf = (asked: Asked): Content => (asked as unknown as Record<Kind, Content>)[asked.type];
const toolOf = (content: Content): string => ("tool" in content ? `${content.server}/${content.tool}` : "");
const formOf = (content: Content): string => String("messages" in content && content.format?.required);

/** What one recorded run asked of the world and got, for a replay to take in turn. */
export class CueSheet {
  readonly #pending: Cue[];
  /** The run has taken another way, so that the recorded replies are not to its requests. */
  isAstray = false;

  differs: (message: string) => void = () => {};
  /** The records of a batch that ran beside this one. Any of them may have asked what they all share. */
  neighbours: () => CueSheet[] = () => [];

  constructor(private readonly entries: Entry[]) {
    const answers = new Map(entries.filter(isAnswered).map((entry) => [entry.n, entry]));
    let requests = 0;
    this.#pending = entries.flatMap((entry, place) => {
      if (!isAsked(entry) || entry.isNested) return [];
      const content = contentOf(entry);
      const label = {
        request: `request ${entry.type === "request" && ++requests}`,
        call: `the call of ${toolOf(content)}`,
        question: "a question",
      }[entry.type];
      return { kind: entry.type, content, key: canonicalJson(content), label, place, answered: answers.get(entry.n) };
    });
  }

  /** The recorded answer to this, or to the nearest thing. Parts and calls that ran together may come in any order. */
  take(kind: Kind, content: Content): Answered | undefined {
    const key = canonicalJson(content);
    const pending = this.#pending;
    const exact = pending.find((cue) => cue.kind === kind && cue.key === key);
    const shared = !exact && this.#takeFromNeighbour(kind, key);
    if (shared) return shared.answered;
    const cue = exact ?? pending.find((cue) => cue.kind === kind && toolOf(cue.content) === toolOf(content));
    // A question changes nothing by itself. What follows from its answer is compared.
    const due = pending.find((cue) => cue.kind !== "question");
    if (!exact && kind !== "question") {
      const now = kind === "call" ? `a call of ${toolOf(content)}` : "a request to the model";
      if (cue && cue === due)
        this.differs(`${cue.label} differs ${describeDifference(cue.content, copyJson(content))}`);
      else this.differs(`there is now ${now}, where the recording has ${due?.label ?? "its end"}.`);
    }
    this.isAstray ||= kind === "request" && (!cue || formOf(cue.content) !== formOf(content));
    if (cue) pending.splice(pending.indexOf(cue), 1);
    return cue?.answered;
  }

  #takeFromNeighbour(kind: Kind, key: string): Cue | undefined {
    for (const sheet of this.neighbours()) {
      const at = sheet.#pending.findIndex((cue) => cue.kind === kind && cue.key === key);
      if (at >= 0) return sheet.#pending.splice(at, 1)[0];
    }
    return undefined;
  }

  /** A server's list of tools, if it had changed by the next request. */
  toolsOf(server: string): ToolDefinition[] | undefined {
    const next = this.#pending.find(({ kind }) => kind === "request")?.place;
    const changes = this.entries.slice(0, next).filter((entry) => entry.type === "tools");
    return changes.findLast((entry) => entry.server === server)?.tools;
  }

  requireAllTaken(): void {
    const left = this.#pending.find(({ kind }) => kind !== "question");
    this.isAstray ||= left?.kind === "request";
    if (left) this.differs(`the run has ended, where the recording goes on with ${left.label}.`);
  }
}
