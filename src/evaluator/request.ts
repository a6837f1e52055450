import type { Diagnostic } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import type { NodeId, ResourceGraph } from '../core/graph.js';
import type { SourceFile, SourceSpan } from '../core/source.js';
import type { Mapping } from '../core/value.js';
import type { Program, ScalarNode } from '../language/index.js';
import type { BuiltComponent } from '../plugin/build-component.js';
import type { GuardOptions } from '../plugin/guard-call.js';
import type { PluginLoader } from '../plugin/plugin-loader.js';
import type { LiveProgram, ProgramHost } from './live-program.js';
import type { BuildComponent } from './add-provided-component.js';
import type { Policy } from './policies/policy.js';

/** What a program in code has declared. Its children stand beside those of drystone.yaml, at the top level. */
export interface BuiltProgram extends BuiltComponent {
  readonly guard: GuardOptions & { readonly file: string };
}

/** A provider that a component brings. */
export interface ProviderNeed {
  /** What the component calls it. */
  readonly name: string;
  readonly source: string;
  readonly version: string | undefined;
  readonly span: SourceSpan | undefined;
}

export interface CompileRequest {
  readonly program: Program;
  /** What the file that `program` names has declared. Its `ProgramSource` fills this in. */
  readonly built?: BuiltProgram | undefined;
  /** The same for a program that runs during each walk. */
  readonly live?: LiveProgram | undefined;
  /** Left out, no live program is run, and the graph lacks its resources. */
  readonly host?: ProgramHost | undefined;
  /** A value that is missing, invalid or not decrypted is unknown. */
  readonly config: Mapping;
  readonly stack: string;
  /** The project's stacks. It is not `complete` if there may be others. Left out, names of stacks are not checked. */
  readonly stacks?: { readonly names: readonly string[]; readonly complete: boolean } | undefined;
  readonly sandbox?: boolean | undefined;
  readonly files: ProjectFiles;
  readonly plugins: PluginLoader;
  /**
   * Allows a loop, condition or option to be unknown. The graph then lacks resources, so it must never be used for a
   * plan.
   */
  readonly validating: boolean;
  /** Runs a component that a provider builds. `compileStack` fills this in. */
  readonly buildComponent?: BuildComponent | undefined;
  /** Warn of a component's inputs that nothing reads. */
  readonly findUnused?: boolean | undefined;
  /** Told of each provider that a component brings. */
  readonly onNeed?: ((need: ProviderNeed) => void) | undefined;
  /** More expressions in the program's scope. Each becomes a value node. */
  readonly expressions?: readonly ExtraExpression[] | undefined;
}

export interface ExtraExpression {
  /** A file whose whole text is the expression, with the `${}` optional, or a scalar from a YAML file. */
  readonly source: SourceFile | ScalarNode;
  /** Further names, such as `plan`. They hide the program's own. */
  readonly names?: Mapping | undefined;
  /** The result must be true or false. */
  readonly condition?: boolean | undefined;
}

export interface Compilation {
  /**
   * If `diagnostics` or a walk has an error, resources may be missing. Such a graph may be walked to find more errors,
   * but must never be applied.
   */
  readonly graph: ResourceGraph;
  readonly diagnostics: readonly Diagnostic[];
  /** The value node of each extra expression, in the order given. */
  readonly expressions: readonly NodeId[];
  /** Those that apply to the stack. */
  readonly policies: readonly Policy[];
  /** The top-level names that a program in code has declared. */
  readonly namesInCode?: readonly string[] | undefined;
}
