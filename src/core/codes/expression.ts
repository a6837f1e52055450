export const EXPRESSION_CODES = {
  'unknown-name': 'An expression uses a name that the program does not have.',
};
