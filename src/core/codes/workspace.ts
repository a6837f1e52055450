export const WORKSPACE_CODES = {
  usage: 'A command, flag or argument is misspelt or missing.',
  'needs-terminal': 'A command has to ask a question, and there is no terminal to ask on.',
  'internal-error': 'A bug in Drystone.',
};
