// WebVTT and SRT.

export interface Cue {
  /** As 12:34 or 1:02:03. */
  time: string;
  seconds: number;
  /** Where it starts in the file. */
  offset: number;
  lines: string[];
}

const TIMING = /^(?:(\d{1,3}):)?(\d\d):(\d\d)[.,]\d{1,3} +--> /;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", nbsp: " ", lrm: "", rlm: "" };
const PARAGRAPH_SECONDS = 60;

export const isSubtitles = (text: string): boolean =>
  /^\s*(WEBVTT\b|\d+ *\n\d+:\d\d:\d\d[.,]\d{1,3} +--> )/.test(text.slice(0, 200));

const spoken = (line: string): string =>
  line
    .replace(/<v(?:\.[\w.-]{1,80})? ([^<>]{1,200})>/g, "$1: ")
    .replace(/<\/?(?:[ibucv]|font|ruby|rt|lang)\b[^<>]{0,200}>|<[\d:.]{5,14}>|\{\\[^{}]{0,80}\}/g, "")
    .replace(/&(amp|lt|gt|nbsp|lrm|rlm);/g, (_all, name: string) => ENTITIES[name] ?? "")
    .trim();

export function cuesOf(text: string): Cue[] {
  const cues: Cue[] = [];
  const lines = text.split("\n");
  let [offset, isComment] = [0, false];
  for (const [at, line] of lines.entries()) {
    const [timing, hours = "0", minutes, seconds] = TIMING.exec(line) ?? [];
    const opensBlock = !lines[at - 1]?.trim();
    if (opensBlock || timing) isComment = /^(NOTE|STYLE|REGION)( |$)/.test(line);
    const isLabel = TIMING.test(lines[at + 1] ?? "") && (opensBlock || /^\d+\s*$/.test(line));
    if (timing) {
      const time = `${Number(hours) ? `${Number(hours)}:` : ""}${minutes}:${seconds}`;
      cues.push({ time, seconds: Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds), offset, lines: [] });
    } else if (!isComment && !isLabel && spoken(line)) cues.at(-1)?.lines.push(spoken(line));
    offset += line.length + 1;
  }
  return cues;
}

/** What is said, with its time once a minute. `times` has where each cue starts in that text. */
export function runningText(cues: Cue[]): { text: string; times: [offset: number, time: string][] } {
  const times: [number, string][] = [];
  let [text, since] = ["", -Infinity];
  for (const [at, { time, seconds, lines }] of cues.entries()) {
    // Captions that roll show each line again above the next.
    const isRolled = (line: string, place: number): boolean =>
      place === 0 && line === cues[at - 1]?.lines.at(-1) && (lines.length > 1 || line === cues[at + 1]?.lines[0]);
    const said = lines.filter((line, place) => !isRolled(line, place)).join(" ");
    if (!said) continue;
    const hasEnded = /[.!?。！？]$/.test(cues[at - 1]?.lines.at(-1) ?? "");
    const opens = seconds - since >= PARAGRAPH_SECONDS * (hasEnded ? 1 : 1.5);
    if (opens) since = seconds;
    text += opens ? `${text && "\n\n"}[${time}] ` : " ";
    times.push([text.length, time]);
    text += said;
  }
  return { text: `${text}\n`, times };
}
