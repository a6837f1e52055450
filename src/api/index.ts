/** The public API: embedding Drystone in a program, and extending it with plugins. */
export * from '../plugin/index.js';
export type * from '../../stdlib/types.js';
export type { ErrorCode } from '../core/codes/index.js';
export type * from './types.js';
export type * from '../project/options.js';
export type * from '../deploy/types.js';
export type * from '../features/import/types.js';
export type { HistoryEntry } from '../deploy/history.js';
export type { RotateOptions, RotateResult } from '../deploy/rotation/rotate-secrets.js';
export type { KeptSnapshot } from '../state/index.js';
export * from '../features/providers/index.js';
export {
  createProject,
  listTemplates,
  type NewProject,
  type NewProjectOptions,
  type Template,
} from '../features/new/create-project.js';
export { explain, type ExplainedField, type ExplainedType, type Explanation } from '../features/editor/explain.js';
export { openProject, openStack } from './project.js';
export * from '../report/report.js';
export * from '../features/watch/index.js';
export * from '../features/project-tests/index.js';
export * from '../features/editor/index.js';
export * from '../features/import/terraform/index.js';
