import type { Context } from './context.js';
import type { Outcome } from './outcome.js';

export type Handler = (context: Context) => Promise<Outcome>;

export interface FlagSpec {
  /** The flag in Commander's syntax, such as `-s, --stack <name>`. */
  readonly flags: string;
  readonly help: string;
  readonly repeatable?: true;
}

interface Described {
  /** The command's name and arguments, such as `set <name> [value]`. */
  readonly usage: string;
  readonly help: string;
  /** Example command lines, without the leading `drystone`. */
  readonly examples: readonly string[];
}

export interface LeafSpec extends Described {
  readonly flags?: readonly FlagSpec[];
  /** The last argument is arbitrary text, which may start with a dash and may be secret. */
  readonly freeText?: true;
  /** The folder given with `--cwd` need not exist yet. */
  readonly makesFolder?: true;
  readonly load: () => Promise<Handler>;
}

export interface GroupSpec extends Described {
  readonly commands: readonly CommandSpec[];
  /** With a `load` as well, it also runs by itself, and these are its flags. */
  readonly flags?: readonly FlagSpec[];
}

export type CommandSpec = LeafSpec | GroupSpec;
