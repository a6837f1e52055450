export interface ImportRequest {
  readonly type: string;
  readonly name: string;
  readonly id: string;
  /** The provider instance to look through, if the type's prefix does not say. */
  readonly provider?: string | undefined;
  /** Imports an object that bears the mark of another stack. */
  readonly takeOver?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Imported {
  readonly file: string;
  /** What was added under `resources`. Empty if there is `code`. */
  readonly yaml: string;
  /** For a program in code, which Drystone does not edit: what to add to `file`. */
  readonly code?: string;
  /** Config values that were declared and saved, encrypted, for the object's secrets. */
  readonly secrets: readonly string[];
}
