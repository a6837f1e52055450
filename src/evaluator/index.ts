/**
 * Compiles a program into the graph that the engine walks. Loops, conditions and components are expanded here, so the
 * engine never sees them.
 */
export type { BuildComponent, ComponentUse } from './add-provided-component.js';
export { checkExpression } from './compile-node.js';
export { compileProgram } from './compile-program.js';
export { surroundingsOf } from './build-code-component.js';
export type { LiveCatalog, LiveProgram, LiveType, ProgramHost } from './live-program.js';
export { pluginDiagnostic, pluginSource, projectPath } from './plugin-source.js';
export type { BuiltProgram, Compilation, CompileRequest, ExtraExpression } from './request.js';
export type { Policy, Subject, Verdict } from './policies/policy.js';
export { notInDestroy, PASSED } from './policies/policy.js';
export { compilePolicies } from './policies/compile-policies.js';
