export const PROJECT_CODES = {
  usage: 'A command, flag or argument is misspelt or missing.',
  'needs-terminal': 'A command has to ask a question, and there is no terminal to ask on.',
  'internal-error': 'A bug in Drystone.',
  'no-project': 'There is no drystone.yaml in this folder or above it, or there are several.',
  'project-exists': 'A new project would overwrite files that are already there.',
  'no-stack': 'The stack does not exist, or it is not clear which one is meant.',
  'stack-exists': 'A stack of that name exists already.',
  'stack-not-empty': 'A stack that holds resources cannot be removed.',
  'state-missing': 'The stack has been deployed, but its state cannot be found.',
  'state-rolled-back': 'The state is older than a version that is known to have existed.',
  'override-dropped': 'The last deployment was given a value with --config, and this run was not.',
  'state-mismatch': 'The state that was found belongs to another project or stack.',
  'sandbox-switched': 'A stack that holds resources was switched into or out of the sandbox.',
  'unsupported-setting':
    'The setting state or secrets cannot be used, or the state is shared while its key is on this computer only.',
  'cannot-write': 'A file of the project could not be written.',
};
