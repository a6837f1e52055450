/** The public API: embedding Drystone in a program, and extending it with plugins. */
export * from '../plugin/index.js';
export type * from '../../stdlib/types.js';
export type { ErrorCode } from '../core/codes/index.js';
export type * from './types.js';
export type * from '../project/options.js';
export type * from '../deploy/types.js';
export type * from '../features/import/types.js';
export type { HistoryEntry } from '../deploy/history.js';
export type { CiJob } from '../deploy/ci-job.js';
export type { ResourceDifference, StackDiff, ValueDifference } from '../deploy/diff-stacks.js';
export type { InitStackOptions, NewStack } from '../project/init-stack.js';
export type { RotateOptions, RotateResult } from '../deploy/rotation/rotate-secrets.js';
export type { KeptSnapshot } from '../state/index.js';
export type * from '../features/provider-server/types.js';
export type * from '../features/providers/types.js';
export {
  createProject,
  listTemplates,
  type NewProject,
  type NewProjectOptions,
  type Template,
} from '../features/new/create-project.js';
export type * from '../features/editor/add-types.js';
export type { ExplainedWord } from '../features/editor/explain-language.js';
export type { ExplainedField, ExplainedType, Explanation } from '../features/editor/explain.js';
export { openProject, openStack } from './project.js';
export * from '../report/report.js';
export type * from '../features/watch/watch-types.js';
export type * from '../features/project-tests/test-types.js';
export { listStackNames } from '../features/editor/index.js';
export type { DependencyGraph, GraphGroup, GraphItem, WrittenSchemas } from '../features/editor/index.js';
export type * from '../features/import/state-file/api.js';
export type * from '../features/convert/types.js';
export * from './functions.js';
export * from './provider-server.js';
