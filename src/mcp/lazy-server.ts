import { messageOf } from "../base/errors.ts";
import { McpServer, type ServerOptions, type Surroundings } from "./server.ts";
import { ToolMemory } from "./tool-memory.ts";

/** A server that offers the tools it had last time, and starts only when one of them is called. */
export class LazyServer extends McpServer {
  readonly #memory: ToolMemory;
  #waking?: Promise<void>;

  constructor(
    name: string,
    options: ServerOptions,
    surroundings: Surroundings,
    /** Throws the error, unless the run can go on without the server. */
    private readonly giveUp: (error: unknown) => void,
    /** The user has asked for it to be lazy. */
    readonly staysAsleep: boolean,
  ) {
    super(name, options, surroundings);
    this.#memory = new ToolMemory(options);
  }

  override async start(): Promise<void> {
    const remembered = this.#memory.recall();
    if (!remembered) return this.#startAndRemember();
    const { tools, ...said } = remembered;
    Object.assign(this.info, said);
    this.tools = tools;
    this.isAsleep = true;
  }

  /** Calls that come together share one start. After a failure, the next call tries again. */
  wake(): Promise<void> {
    this.#waking ??= this.#startAndRemember()
      .catch((error) => {
        this.giveUp(error);
        this.tools = [];
      })
      .then(() => {
        this.isAsleep = false;
      })
      .finally(() => (this.#waking = undefined));
    return this.#waking;
  }

  async #startAndRemember(): Promise<void> {
    await super.start();
    try {
      this.#memory.keep({ ...this.info, tools: this.tools });
    } catch (error) {
      if (this.staysAsleep)
        this.surroundings.notice("tools_not_remembered", `"${this.info.name}" starts every time. ${messageOf(error)}`);
    }
  }
}
