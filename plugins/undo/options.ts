export interface UndoOptions {
  /** What must be masked when an undo shows a file's changes. */
  secrets: string[];
  /** The values of each server's variables, among which may be the path of its data. */
  variables: Record<string, string[]>;
}
