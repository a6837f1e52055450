#!/usr/bin/env node
import module from 'node:module';

// Node 22.8 and later can keep compiled code between runs. The cache only covers what is loaded after this call.
module.enableCompileCache?.();

const { main } = await import('../dist/cli/main.js');
void main(process.argv.slice(2));
