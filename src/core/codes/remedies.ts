import type { ErrorCode } from './index.js';

/** What to do about each code. Only `explain` and the reference need this, so they load it when they do. */
export const REMEDIES: Readonly<Record<ErrorCode, string>> = {
  'limit-exceeded': 'Split the file into several and list them under include, or make the loop or the value smaller.',
  'unreadable-file': 'Check the path and your permission to read it. In your editor, save it with the encoding UTF-8.',
  'yaml-syntax':
    'Look at the marked line and the one above it. Keys of one block must start in the same column, and every quote and bracket must be closed.',
  'tab-indentation': 'Replace the tabs with spaces, two for each level.',
  'invisible-character': 'Delete the marked gap and type a space. Such characters come with text copied from the web.',
  'curly-quotes': 'Type straight quotes in their place, and edit the file in a plain text editor.',
  'missing-space': 'Put a space after the colon, as in "name: shop".',
  'needs-quotes': 'Put quotes around the whole value.',
  'duplicate-key': 'Remove or rename one of the two. If both are sections, move their entries under one.',
  'unknown-key': 'Check the spelling and the indentation: a key that is too far left or right lands in another block.',
  'missing-key': 'Add the key that the message names. If it is there, check its indentation.',
  'invalid-name': 'Choose a name that starts with a letter and goes on with letters, digits, "-" and "_".',
  'duplicate-name': 'Rename one of them. All included files share their names.',
  'invalid-declaration': 'Give it a type, and make its default and its rules agree with that type and each other.',
  'expression-not-allowed': 'Write the value out, or work it out under variables in the program.',
  'empty-include': 'Check the pattern, which starts from the folder of the file that names it, and save the file.',
  'skipped-file': 'Rename it so that it has the usual ending, in small letters and without .txt, or move it away.',
  'extends-cycle': 'Remove extends from one of the files, and keep what they share in a file that extends nothing.',
  'unknown-config': 'Correct the name, declare it under config in the program, or remove the value.',
  'missing-config': 'Give it a default in the program, or a value with: drystone config set NAME VALUE',
  'unencrypted-secret':
    'If the file has been shared, change the secret. Store it encrypted with: drystone config set NAME',
  'cannot-edit': 'Make the change yourself, in an editor.',

  'expression-syntax':
    'Look at the marked place. Text in an expression needs quotes, and every bracket must be closed.',
  'unclosed-expression': 'Add the closing brace. For the characters ${ themselves, write $${.',
  'expression-refused': 'Take a time or a date from config, and a random value from a resource such as random:String.',
  'unknown-name': 'Check the spelling, and that the file which declares the name is included.',
  'unknown-field': 'Check the spelling. To list the fields of a type, run: drystone explain TYPE',
  'unknown-function': 'Check the spelling and the capitals. A function of your own must be listed under functions.',
  'missing-value': "Supply the value, or add a fallback, as in ${config.size ?? 'small'}.",
  'expression-type': 'Pick one item or field of the value, or convert it, as with $join, $string or $number.',
  'function-failed': 'Check what the function is given. To see a value, run: drystone eval EXPRESSION',
  'expression-limit': 'Work on less data, and look for a function that calls itself without end.',

  'not-known-yet':
    'Base it on config, a variable or a lookup, and not on an output of a resource that is still to come.',
  'dependency-cycle': 'Remove one of the references that the message lists. Put a value that both need in a variable.',
  'secret-not-allowed': 'Use a value that is not secret there, such as a name that stands for the secret.',
  'unknown-type': 'Check the spelling and the capitals. To list the types, run: drystone explain',
  'unknown-provider': 'Correct the name, or declare the provider under providers.',
  'unknown-stack': 'Write the name exactly as the file in the folder stacks has it, or add that stack.',
  'ambiguous-provider': 'Name one of them in the option provider of the resource, or declare the built-in provider.',
  'not-supported': 'Leave it out, or take the other way that the message names.',
  'invalid-loop':
    'Give forEach a list or a mapping, and give each item a key that is text and differs from the others.',
  'invalid-option': 'Change the value under options to the kind that the message asks for.',

  'unknown-property':
    'Check its spelling, its capitals and its indentation. To list the properties of a type, run: drystone explain TYPE',
  'missing-property': 'Add it under properties. To see which are required, run: drystone explain TYPE',
  'wrong-type':
    'Write the kind of value that the message asks for. Each item of a list starts with a dash and a space.',
  'invalid-value': 'Change the value so that it keeps the rule. To see the rules of a type, run: drystone explain TYPE',
  'provider-error': "Put right what the provider's message names, and run the command again. What was done is kept.",
  'no-credentials': "Sign in with the cloud's own tool. To rehearse without an account, use a sandbox stack.",
  'permission-denied': 'Check which account you are signed in to, and ask its administrator for the permission.',
  'already-exists': 'Choose another name, or adopt what exists with: drystone import TYPE NAME ID',
  'not-empty':
    'Move or delete what it holds. To delete that along with it, set forceDestroy to true and apply that change first.',
  'not-found': 'Check the name or the id, and that the stack points at the right account and region.',
  'plugin-not-found': "Check the path. If it is an npm package, install it in the project's folder.",
  'plugin-error': 'Correct the plugin at the place that the message names, or send the message to its author.',

  protected: 'If that is meant, set protect to false and apply that change first. Otherwise undo your edit.',
  'data-loss': 'Undo the edit that causes it. If the data may go, save what you need and add --allow-data-loss.',
  'name-taken': 'Give one of them another name or path, or leave the name out so that one is generated.',
  'likely-rename': 'If it was renamed, put the old name in its option aliases, so that what exists is kept.',
  'alias-conflict':
    'Remove the alias, or the resource that still has the old name. One old name can go to one resource.',
  'parent-removed': 'Keep the outer resource, or remove or move what lives inside it too.',
  'parent-replaced': 'Check whether it really lives inside. If it does, save what it holds before you go ahead.',
  'import-refused': 'Make the properties match the real object, and import each object only once.',
  'target-refused':
    'Check the address, add a --target for each resource that the message names, or leave --target out.',
  'place-changed': 'Go back to the credentials and the region that the stack was deployed with, or use another stack.',
  'all-vanished': 'Check the account, the region and the endpoint. If all really is gone, run: drystone refresh',
  'not-ours':
    'To leave the new object alone, run "drystone state forget ADDRESS". To manage it, run "drystone refresh".',
  'not-settled':
    'Run drystone preview to see what differs. If the service always changes a property, put it under ignoreChanges.',
  'sandbox-refused': 'Use a real stack. To let a provider act for real in a sandbox, set allowInSandbox to true on it.',
  'outcome-unknown':
    'Look for the object yourself. If it exists, run "drystone state adopt ADDRESS ID". If not, run "drystone state forget ADDRESS".',
  'plan-outdated': 'Make a new plan, review it and apply that.',
  'broken-promise': "Run the command again. If it keeps happening, tell the provider's author.",
  interrupted: 'Run the same command again to do the rest.',
  'state-locked': 'Wait for that run to end, or add --lock-timeout. Only if it has died, run: drystone state unlock',
  'lock-lost': 'Wait for the other run to end, then run the command again.',
  'state-damaged':
    'Do not delete the file. Go back to a kept snapshot with "drystone state restore", or to an export with "drystone state import FILE".',
  'state-unavailable': 'Check the setting state, the network, your permissions and the free space, and try again.',
  'newer-format': 'Install the newest version of Drystone.',
  'no-key': 'Set DRYSTONE_PASSPHRASE, bring the key file to this computer, or sign in to the key service.',
  'wrong-key': 'Get the passphrase or the key file from whoever set up the stack, and check which stack is selected.',
  'damaged-secret':
    'Bring the value back from git or a backup. A config value can be set again with: drystone config set NAME',

  usage: 'Add --help to the command to see what it takes.',
  'needs-terminal': 'Run it in a terminal, or give the answer beforehand, as with --yes.',
  'internal-error': 'Report it, with the command and all that it printed. It is not a mistake in your program.',
  'no-project': "Go to the project's folder, and keep one drystone.yaml there. To start a project, run: drystone new",
  'project-exists': 'Start the project in an empty folder.',
  'no-stack':
    'Name one with --stack; "drystone stack list" shows them. To add a sandbox, run: drystone stack init NAME --sandbox',
  'stack-exists': 'Choose another name, or use that stack with --stack.',
  'stack-not-empty': 'If its resources may go, remove them first with: drystone destroy --stack NAME',
  'state-missing':
    'Check the setting state, or bring the folder .drystone from the computer that deployed the stack. Do not start afresh while its resources exist.',
  'state-rolled-back':
    'Put the newest copy of the state back. If it is lost, choose the version to go on from with: drystone state restore',
  'override-dropped': 'Give it again, or keep the value with drystone config set.',
  'state-mismatch': 'After a rename, run drystone state rename. Give a copy or another project a state of its own.',
  'sandbox-switched':
    'Put the setting sandbox back as it was. Use one stack for the sandbox and another for the cloud.',
  'unsupported-setting':
    'Correct state or secrets in the stack file. Shared state needs a passphrase or a key service that everyone can use.',
  'cannot-write': 'Check the permissions and the free space, close programs that hold the file, and try again.',

  'policy-violation':
    'Change the resource so that it keeps the rule, or ask whoever keeps the policy for an exception.',
  'policy-deferred':
    'Nothing, if up may check it. To have it judged in the plan, apply what it reads first with --target.',
  'policy-unchecked':
    'Check it yourself, or make the policy read a value that is known. For destroy, set onDestroy on the policy.',
  'test-failed': 'Compare the values in the message. Correct the program, or the expectation if that is out of date.',
  'no-tests': 'Put tests under "tests:" in a file whose name ends in .test.yaml, and check what follows --name.',

  'provider-not-installed': 'Check its source and its version, then run: drystone provider add SOURCE',
  'checksum-mismatch':
    'Do not use that copy. Fetch it again from a source that you trust, and if it still differs, tell its makers.',
  'registry-error': "Check the network, any proxy and the provider's source, and try again.",
  'bad-lock-file': 'Bring drystone.lock back from git, or install the newest version of Drystone.',
  'import-incomplete': 'Do what each warning says. Before you apply anything, check the plan with: drystone preview',
  'provider-crashed': 'Run the command again. If it stops again, try another version of the provider.',
};
