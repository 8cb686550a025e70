import { join, parse, sep } from "node:path";

/** A tree of paths in memory, in which a whole folder moves in one step. */
export class PathTree<Value> {
  readonly children = new Map<string, PathTree<Value>>();
  parent?: PathTree<Value>;
  name = "";

  /** `initial` gives the value of a node that is visited for the first time. */
  constructor(
    public value: Value,
    private readonly initial: (parent: Value, name: string) => Value,
  ) {}

  get path(): string {
    return this.parent ? join(this.parent.path, this.name) : "";
  }

  child(name: string): PathTree<Value> {
    return this.children.get(name) ?? this.#adopt(name, new PathTree(this.initial(this.value, name), this.initial));
  }

  /** From the top of the tree, by an absolute path. */
  at(path: string): PathTree<Value> {
    const { root } = parse(path);
    const names = path.slice(root.length).split(sep).filter(Boolean);
    return names.reduce((node, name) => node.child(name), this.child(root));
  }

  /** Takes the place of another node. Where it was, there is then one with the value `left`. */
  replace(other: PathTree<Value>, left: Value): void {
    if (this.parent) this.parent.#adopt(this.name, new PathTree(left, this.initial));
    if (other.parent) other.parent.#adopt(other.name, this);
  }

  /** Itself and all that has been visited below it, each folder after its content. */
  *upward(): Generator<PathTree<Value>> {
    for (const child of this.children.values()) yield* child.upward();
    yield this;
  }

  #adopt(name: string, node: PathTree<Value>): PathTree<Value> {
    this.children.set(name, Object.assign(node, { parent: this, name }));
    return node;
  }
}
