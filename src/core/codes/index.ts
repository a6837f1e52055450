import { ENGINE_CODES } from './engine.js';
import { EVALUATOR_CODES } from './evaluator.js';
import { EXPRESSION_CODES } from './expression.js';
import { LANGUAGE_CODES } from './language.js';
import { PROVIDER_CODES } from './provider.js';
import { TERRAFORM_CODES } from './terraform.js';
import { POLICY_CODES } from './policy.js';
import { PROJECT_CODES } from './project.js';

/** Every diagnostic code, with what it means. Scripts match on these, so a code is never renamed. */
export const ERROR_CODES = {
  ...LANGUAGE_CODES,
  ...EXPRESSION_CODES,
  ...EVALUATOR_CODES,
  ...PROVIDER_CODES,
  ...ENGINE_CODES,
  ...PROJECT_CODES,
  ...POLICY_CODES,
  ...TERRAFORM_CODES,
};

export type ErrorCode = keyof typeof ERROR_CODES;
