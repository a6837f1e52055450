import type { CommandSpec, FlagSpec } from './command-spec.js';

export const REMOTE: FlagSpec = { flags: '--remote', help: 'do it as a run on the team server' };
export const BRANCH: FlagSpec = {
  flags: '--branch <name>',
  help: 'with --remote, use this git branch and upload nothing',
};

const SERVER: FlagSpec = { flags: '--server <address>', help: "https://HOST/PROJECT, in place of the project's files" };
const COMMENT: FlagSpec = { flags: '-m, --message <text>', help: 'a comment for the run' };

/** The commands for a team server's runs, and the runner that carries them out. */
export const RUN_COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'run',
    help: "See and decide on a stack's runs on the team server",
    examples: ['run list', 'run approve 12 --stack prod'],
    commands: [
      {
        usage: 'list',
        help: "List the stack's runs, the newest first",
        flags: [{ flags: '--limit <n>', help: 'the last n runs, in place of 20' }, SERVER],
        examples: ['run list --stack prod'],
        load: async () => (await import('./commands/run.js')).listRuns,
      },
      {
        usage: 'show <number>',
        help: 'Show a run, with its plan and its result',
        flags: [
          { flags: '--wait', help: 'follow it to its end, and exit as it does' },
          { flags: '--details', help: 'also list the properties of what is created' },
          SERVER,
        ],
        examples: ['run show 12', 'run show 12 --wait'],
        load: async () => (await import('./commands/run.js')).showRun,
      },
      {
        usage: 'approve <number>',
        help: "Show a run's plan, ask, and approve it",
        flags: [
          {
            flags: '--allow-data-loss [address]',
            help: 'with --yes, allow the loss of data: all, or in this resource',
            repeatable: true,
          },
          { flags: '--override', help: 'approve your own run, as an administrator whom nobody else could check' },
          COMMENT,
          SERVER,
        ],
        examples: ['run approve 12 --stack prod'],
        load: async () => (await import('./commands/run.js')).approveRun,
      },
      {
        usage: 'decline <number>',
        help: "Decline a run's plan",
        flags: [COMMENT, SERVER],
        examples: ['run decline 12 --stack prod'],
        load: async () => (await import('./commands/run.js')).declineRun,
      },
      {
        usage: 'cancel <number>',
        help: 'Stop a run safely',
        flags: [COMMENT, SERVER],
        examples: ['run cancel 12'],
        load: async () => (await import('./commands/run.js')).cancelRun,
      },
    ],
  },
  {
    usage: 'runner',
    help: "Carry out a team server's jobs on this computer",
    flags: [
      { flags: '--url <address>', help: "the server's address" },
      { flags: '--once', help: 'take the jobs that are waiting, and then end' },
      { flags: '--parallel <n>', help: 'how many jobs may run at once' },
      { flags: '--data <folder>', help: 'the folder that keeps downloaded providers' },
      { flags: '--pass-env <name>', help: 'a variable that trusted jobs get; may be repeated', repeatable: true },
      {
        flags: '--mount <path>',
        help: 'a file or folder that trusted jobs may read; may be repeated',
        repeatable: true,
      },
    ],
    examples: ['runner --url https://drystone.example.com', 'runner --url https://drystone.example.com --once'],
    load: async () => (await import('./commands/runner.js')).runner,
  },
];
