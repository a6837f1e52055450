#!/usr/bin/env node
// CommonJS, since starting Node's loader for ES modules takes about as long as all the rest of `--help`.
void require('../dist/cli/load-joined.cjs').loadJoined('main.cjs').main(process.argv.slice(2));
