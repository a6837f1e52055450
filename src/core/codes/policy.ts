export const POLICY_CODES = {
  'policy-violation': 'A resource breaks one of the rules under "policies".',
  'policy-deferred': 'A policy reads a value that is not known until apply, so the plan cannot judge it.',
  'policy-unchecked':
    'A policy did not judge something: a value stayed unknown, a type is new to it, or it does not run in destroy.',
  'test-failed': 'An expectation of a test does not hold.',
  'no-tests': 'No test was found to run.',
};
