type Tracer = (label: string, message: unknown) => void;

let tracer: Tracer | undefined;

/** Where `--debug` hears the traffic with Ollama and the servers. */
export function traceTo(sink: Tracer): void {
  tracer = sink;
}

export const trace: Tracer = (label, message) => tracer?.(label, message);

export const isTracing = (): boolean => tracer !== undefined;
