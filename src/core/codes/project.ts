export const PROJECT_CODES = {
  usage: 'A command, flag or argument is misspelt or missing.',
  'needs-terminal': 'A command has to ask a question, and there is no terminal to ask on.',
  'internal-error': 'A bug in Drystone.',
  'no-project': 'There is no drystone.yaml in this folder or above it, or there are several.',
  'project-exists': 'A new project would overwrite files that are already there.',
  'no-stack': 'The stack does not exist, or it is not clear which one is meant.',
  'stack-exists': 'A stack of that name exists already.',
  'stack-not-empty': 'A stack that holds resources cannot be removed.',
  'state-missing': 'The stack has been deployed, and its state is not where it should be.',
  'state-rolled-back': 'The state is older than a version that is known to have existed.',
  'override-dropped': 'The last deployment had a --config value that this run lacks.',
  'state-mismatch': 'The state in that place belongs to another project or stack.',
  'sandbox-switched': 'A stack that holds resources was switched into or out of the sandbox.',
  'unsupported-setting':
    'A stack names a place for its state or a source of keys that cannot be used, or shares its state but not its key.',
  'cannot-write': 'A file of the project could not be written.',
};
