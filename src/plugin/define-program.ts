import type { BuildContext, ComponentOutputs } from './define-component.js';
import type { Awaitable } from './define-resource.js';

/** `drystone schema` adds `config` to this, with the type of the values that drystone.yaml declares. */
// oxlint-disable-next-line typescript/no-empty-object-type
export interface ProjectTypes {}

// oxlint-disable-next-line typescript/no-explicit-any
export type ProgramConfig = ProjectTypes extends { config: infer Config } ? Config : Readonly<Record<string, any>>;

export interface ProgramContext extends Omit<BuildContext<never>, 'inputs' | 'component'> {
  /** The stack's config values. One that is declared secret is an output, and the others are plain values. */
  readonly config: ProgramConfig;
}

export interface ProgramDefinition {
  /** Declares the resources and returns the stack's outputs. It runs for every plan, so it must have no effects. */
  program(context: ProgramContext): Awaitable<ComponentOutputs>;
}

/** The default export of the file that `program` names in drystone.yaml. */
export function defineProgram(program: ProgramDefinition['program']): ProgramDefinition {
  return { program };
}

export function isProgram(value: unknown): value is ProgramDefinition {
  return typeof (value as Partial<ProgramDefinition> | null | undefined)?.program === 'function';
}
