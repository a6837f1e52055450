export const POLICY_CODES = {
  'policy-violation': 'A resource breaks one of the rules under "policies".',
  'policy-deferred': 'A policy reads a value that is not known until apply, so it cannot be checked in the plan.',
  'policy-unchecked':
    'A policy could not check something, because a value stayed unknown, the policy does not know the type, or it does not run in destroy.',
  'test-failed': 'A test did not get the result that it expects.',
  'no-tests': 'No test was found to run.',
};
