/** The public API: embedding Drystone in a program, and extending it with plugins. */
export * from './plugin/index.js';
export type * from '../stdlib/types.js';
export type { ErrorCode } from './core/codes/index.js';
export type * from './workspace/api.js';
export {
  createProject,
  listTemplates,
  type NewProject,
  type NewProjectOptions,
  type Template,
} from './workspace/create-project.js';
export { explain, type ExplainedField, type ExplainedType, type Explanation } from './workspace/explain.js';
export { openProject, openStack } from './workspace/project.js';
export * from './workspace/report.js';
export * from './workspace/watch/index.js';
export * from './workspace/project-tests/index.js';
export * from './workspace/editor/index.js';
export * from './workspace/terraform/index.js';
