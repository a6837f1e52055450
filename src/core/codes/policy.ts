export const POLICY_CODES = {
  'policy-violation': 'A resource breaks one of the rules under "policies".',
  'policy-unchecked': 'A policy reads a value that stayed unknown throughout the apply.',
  'test-failed': 'An expectation of a test does not hold.',
  'no-tests': 'No test was found to run.',
};
