import type { CommandSpec } from './command-spec.js';

/** The commands that run the team server, or talk to it. */
export const SERVER_COMMANDS: readonly CommandSpec[] = [
  {
    usage: 'server [command]',
    help: 'Run the team server',
    flags: [
      { flags: '--data <folder>', help: "the folder for the server's data" },
      { flags: '--port <n>', help: 'the port to listen on; 7700 if left out' },
      { flags: '--host <address>', help: 'the address to listen on, in place of loopback' },
      { flags: '--url <address>', help: 'the address at which people reach the server' },
      { flags: '--database <address>', help: 'a postgres:// address, in place of SQLite' },
      {
        flags: '--allow-network <host>',
        help: 'a private host or range that webhooks and git may reach; may be repeated',
        repeatable: true,
      },
      { flags: '--no-runner', help: 'leave all jobs to drystone runner' },
    ],
    examples: ['server --data ./server', 'server token --data ./server'],
    load: async () => (await import('./commands/server.js')).server,
  },
];
