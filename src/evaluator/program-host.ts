import type { Environment } from '../core/environment.js';
import type { Redactor } from '../core/redaction.js';

/** What a live program needs from the project that runs it. */
export interface ProgramHost {
  readonly env: Environment;
  readonly redactor: Redactor;
  /** Nobody has prepared the folder, as in a team server's job, so the program's packages have to be installed. */
  readonly installs: boolean;
  /** Awaited before any code of the project's own runs. */
  beforeCode(): Promise<void>;
  /** The variables that the stack's team server adds. */
  variables(): Promise<Environment>;
  /** Makes the plan depend on a JavaScript or TypeScript file, and on those that it imports. */
  followImports(file: string): void;
  /** A folder that git ignores, for what is built from the program. */
  buildFolder(): string;
  /** Shows text that has been redacted. */
  print(text: string): void;
  /** Calls `stop` when the operation ends or is interrupted. The result takes that back. */
  onEnd(stop: () => void): () => void;
}
