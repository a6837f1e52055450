/** What people type from habit, and from other tools, with what to do here. Words are in lower case. */

function table(rows: Readonly<Record<string, string>>): ReadonlyMap<string, string> {
  return new Map(Object.entries(rows).flatMap(([words, advice]) => words.split(' ').map((word) => [word, advice])));
}

const UP = 'To deploy, run: drystone up\nIt shows the plan and asks before it changes anything.';
const PREVIEW = 'To see the plan without changing anything, run: drystone preview';
const LIST = 'To list what is deployed, run: drystone state list';
const NEW_STACK = 'To make a stack, run: drystone stack init NAME';
const SELECT = 'To choose the stack that commands use, run: drystone stack select NAME';
const OUTPUT = "To print a stack's outputs, run: drystone output";
const HISTORY = 'To list earlier runs, run: drystone history';
const SECRET = 'To save a secret, run: drystone config set NAME --secret';
const CONFIG_LIST = 'To list the config values, run: drystone config list';
const REPLACE = 'To see what replacing a resource would do, run: drystone preview --replace ADDRESS';
const FIND_TYPE = 'To search for a type, run: drystone explain WORD';
const WHERE_STATE_IS = 'The key "state" says where the state is stored. To read about it, run: drystone explain state';

/** By the command that the word follows. Only a word that asks for a removal may lead to one. */
export const OTHER_COMMANDS: Readonly<Record<string, ReadonlyMap<string, string>>> = {
  drystone: table({
    'deploy apply update run push publish provision launch start execute sync release go': UP,
    'plan diff dry-run dryrun what-if whatif changes synth simulate': PREVIEW,
    'init initialize initialise setup bootstrap scaffold':
      'To start a project, run: drystone new\nA project that exists needs no such step: drystone preview',
    'create make generate': `To start a project, run: drystone new\nTo add a resource, run: drystone add TYPE NAME\n${UP}`,
    'check lint verify compile build doctor': 'To check the program, run: drystone validate',
    'fmt format': 'Drystone does not format files. To check them, run: drystone validate',
    'down delete remove rm teardown':
      'To delete one resource, take it out of the program and run: drystone up\n' +
      'To see what deleting everything would do, run: drystone preview --destroy',
    'status info show list ls ps resources describe inspect get': `${LIST}\n${PREVIEW}`,
    'stacks workspace workspaces env envs environment environments':
      'Environments are called stacks. To list them, run: drystone stack list',
    'select use switch checkout': SELECT,
    outputs: OUTPUT,
    'log logs events': HISTORY,
    'undo rollback revert reset':
      'To go back, undo your edit to the program, and look at the plan with: drystone preview',
    'cancel stop abort': 'To stop a run, press Ctrl-C once in its terminal.',
    'force-unlock unlock': 'To free the lock of a run that has died, run: drystone state unlock',
    'login logout signin auth configure whoami':
      "Drystone has no account of its own. Sign in with your cloud's tool, such as aws configure, az login or gcloud auth application-default login.",
    'install plugin plugins':
      'To add a Terraform provider, run: drystone provider add SOURCE\nTo fetch components from git, run: drystone component install',
    upgrade: 'To upgrade a Terraform provider, run: drystone provider add SOURCE --upgrade',
    'set var vars variables settings': `To save a value, run: drystone config set NAME VALUE\n${CONFIG_LIST}`,
    'secret encrypt': SECRET,
    'search find docs doc types man': FIND_TYPE,
    'console repl': 'To try an expression, run: drystone eval EXPRESSION',
    taint: REPLACE,
    'mv move rename': 'To rename a resource, edit the program and give it the option aliases: drystone explain aliases',
    serve: 'To see the plan again on every save, run: drystone watch',
    'template templates': 'To list the templates, run: drystone new --list',
    'version about': 'To print the version, run: drystone --version',
  }),
  'drystone stack': table({
    'new create add make': NEW_STACK,
    'ls show current status': 'To list the stacks, run: drystone stack list',
    'use switch set change checkout choose': SELECT,
    'rm delete': 'To remove a stack that holds no resources, run: drystone stack remove NAME',
    'copy clone cp': 'To copy a stack, run: drystone stack init NAME --copy STACK',
    compare: 'To compare two stacks, run: drystone stack diff FIRST SECOND',
    'output outputs': OUTPUT,
    export: 'To write out the state, run: drystone state export FILE',
    'rename mv': 'Rename its file in the folder stacks, and then run: drystone preview --stack NAME',
    'deploy apply': UP,
    remote: WHERE_STATE_IS,
  }),
  'drystone config': table({
    'add put create update edit change': 'To save a value, run: drystone config set NAME VALUE',
    'ls show view print': CONFIG_LIST,
    'rm unset delete del': 'To remove a value, run: drystone config remove NAME',
    'secret set-secret': SECRET,
    remote: WHERE_STATE_IS,
  }),
  'drystone state': table({
    ls: LIST,
    'get describe inspect view': 'To see one resource, run: drystone state show ADDRESS',
    'rm remove delete': 'To stop managing a resource without deleting it, run: drystone state forget ADDRESS',
    mv: 'To give a resource another address, run: drystone state move FROM TO',
    'pull backup download save': 'To write out the state, run: drystone state export FILE',
    push: 'To replace the state with an exported one, run: drystone state import FILE',
    unprotect: 'Set the option protect to false in the program, and run: drystone up',
    lock: 'Each run locks the state by itself.',
    remote: WHERE_STATE_IS,
  }),
  'drystone secrets': table({
    'set add put create new encrypt': SECRET,
    'get show list ls view decrypt': `Secrets are config values. ${CONFIG_LIST}`,
  }),
  'drystone provider': table({
    'install get init': 'To add a Terraform provider, run: drystone provider add SOURCE',
    'upgrade update': 'To upgrade one, run: drystone provider add SOURCE --upgrade',
    'ls show': 'To list the providers, run: drystone provider list',
    'remove rm delete': 'Take it out of "providers" in the program.',
    search: FIND_TYPE,
  }),
  'drystone component': table({
    'add get fetch': 'Name the component as the type of a resource, and run: drystone component install',
    'upgrade update': 'To upgrade them, run: drystone component install --upgrade',
    'list ls': 'To list the types and the standard components, run: drystone explain',
  }),
};

/** Other names of our flags. One counts only for a command that has the flag. */
export const OTHER_FLAGS: ReadonlyMap<string, string> = table({
  'auto-approve approve no-confirm assume-yes': '--yes',
  'env environment stage workspace stack-name e': '--stack',
  'var set param parameter parameters parameter-overrides context c': '--config',
  'chdir dir directory folder path project': '--cwd',
  'parallelism concurrency': '--parallel',
  'diff verbose detail detailed': '--details',
  'detailed-exitcode exit-code': '--expect-no-changes',
  'save-plan output o': '--out',
  'only resource t': '--target',
  'skip-refresh refresh': '--no-refresh',
  'continue-on-error': '--keep-going',
  'no-colour nocolor': '--no-color',
  'comment reason': '--message',
  'encrypt encrypted secure sensitive': '--secret',
  'copy-config-from from': '--copy',
  'v ver': '--version',
  'j format output-format': '--json',
  '?': '--help',
});

/** Flags of other tools whose work is done in another way here. */
export const FLAG_ADVICE: ReadonlyMap<string, string> = table({
  'dry-run dryrun check what-if noop preview preview-only plan-only': PREVIEW,
  'var-file config-file values': 'The values of a stack are in stacks/NAME.yaml. Choose the stack with --stack NAME.',
  'f file template-file': 'The program is always drystone.yaml. To use another folder, add --cwd FOLDER.',
  'region profile location subscription': `That is a setting of the provider, in the program. ${CONFIG_LIST}`,
  sandbox: 'A stack is a sandbox or not. To see which are, run: drystone stack list',
  'refresh-only': 'To see what changed outside Drystone, run: drystone drift',
  'apply deploy': UP,
  force: 'Leave it out. If something stands in the way, its message says what to do.',
  'raw input non-interactive all': 'Leave it out: it is not needed here.',
});

/** Commands and flags that delete, overwrite or skip a question. They are never offered as a loose guess. */
export const DESTRUCTIVE: ReadonlySet<string> = new Set(
  `up destroy remove forget detach import restore unlock migrate rotate
  yes force replace apply allow-data-loss take-over`.split(/\s+/),
);

export const USUAL_STACK_NAME = /^(?:dev|development|test|qa|uat|stage|staging|prod|production|live)$/i;
export const OTHER_TOOLS = /^(?:drystone|terraform|tofu|pulumi|cdk|npx)$/;
