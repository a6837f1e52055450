export const LANGUAGE_CODES = {
  'limit-exceeded': 'A file, a program or an expression is larger, deeper or slower than Drystone accepts.',
};
