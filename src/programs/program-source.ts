import type { Evaluated } from '../core/graph.js';
import type { Mapping } from '../core/value.js';
import type { BuiltProgram, CompileRequest, LiveProgram } from '../evaluator/index.js';

/** An existing object, as `drystone import` found it. */
export interface ImportedResource {
  readonly name: string;
  readonly type: string;
  /** The stack that adopts it. Other stacks create an object of their own. */
  readonly stack: string;
  readonly id: string;
  /** In place of each secret it has a `Secret` whose content is the name of the config value that holds it. */
  readonly properties: Mapping;
  /** The property that holds its real name, which only this stack may use. */
  readonly nameInput: string | undefined;
  /** The options besides `import`. */
  readonly options: Mapping;
}

/**
 * One kind of program that `program` in drystone.yaml can name. It only declares resources, lookups and outputs. The
 * evaluator gives them the same addresses, checks and options as those in YAML.
 */
export interface ProgramSource {
  /**
   * Runs the program for one stack, or prepares it to run during each walk. The value is undefined if that failed, and
   * a diagnostic says why.
   */
  build(request: CompileRequest): Promise<Evaluated<BuiltProgram | LiveProgram | undefined>>;
  /** The code that declares an existing object, for the user to paste. */
  importCode(resource: ImportedResource): string;
}
