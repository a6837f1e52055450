export const EVALUATOR_CODES = {
  'not-known-yet': 'A loop, a condition or an option needs a value that is not known until apply.',
  'dependency-cycle': 'Some names each need the next one first, so that none of them can start.',
};
