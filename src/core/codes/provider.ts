export const PROVIDER_CODES = {
  'unknown-property': 'A type has no property of that name.',
  'missing-property': 'A required property is left out.',
  'wrong-type': 'A value is of the wrong kind, such as a list where text is wanted.',
  'invalid-value': 'A value breaks a rule, such as a list of choices, a pattern or a length.',
  'provider-error': 'A provider, or the cloud behind it, refused or failed.',
  'no-credentials': 'Credentials for a cloud are missing, expired or not accepted.',
  'permission-denied': 'The credentials work, but lack a permission.',
  'already-exists': 'Something of that name exists, and Drystone did not create it.',
  'not-empty': 'A resource contains things that Drystone does not manage, so it was not deleted.',
  'not-found': 'A lookup or an import names something that does not exist.',
  'plugin-not-found': 'The file or package of a provider, component, function or policy does not exist.',
  'plugin-error': 'A plugin could not be loaded, threw an error, or returned something that it did not declare.',
};
