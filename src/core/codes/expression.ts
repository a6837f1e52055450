export const EXPRESSION_CODES = {
  'expression-syntax': 'An expression has a syntax error, such as a missing quote or bracket.',
  'unclosed-expression': 'An expression starts with ${ and has no closing brace.',
  'expression-refused': 'An expression uses something that would make a plan differ from run to run.',
  'unknown-name': 'An expression uses a name that the program does not have.',
  'unknown-field': 'An expression reads a field that the type does not have.',
  'unknown-function': 'An expression calls a function that does not exist.',
  'missing-value': 'An expression reads something that has no value, and gives no fallback with ??.',
  'expression-type': 'An expression uses a value of the wrong kind, such as a list inside text.',
  'function-failed': 'A function in an expression cannot work with the values that it was given.',
  'expression-limit': 'An expression runs for too long, nests too deeply or builds too large a value.',
};
