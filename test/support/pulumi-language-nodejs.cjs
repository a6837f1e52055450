// Pulumi's command needs a language host to run a Node program, and conda-forge has none. This is the least that
// will do. Pulumi starts it several times for each command, so it loads the SDK's messages, which NODE_PATH leads to,
// only to run a program.
const { spawn } = require('node:child_process');
const { createServer } = require('node:http2');

const HEADER_BYTES = 5;

function run(bytes, reply) {
  const { RunRequest, RunResponse } = require('@pulumi/pulumi/proto/language_pb');
  const request = RunRequest.deserializeBinary(new Uint8Array(bytes));
  const options = {
    monitor: request.getMonitorAddress(),
    engine: process.argv.at(-1),
    organization: request.getOrganization(),
    project: request.getProject(),
    stack: request.getStack(),
    pwd: request.getPwd(),
  };
  const args = [
    require.resolve('@pulumi/pulumi/cmd/run'),
    ...Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]),
    ...(request.getDryrun() ? ['--dry-run'] : []),
    request.getProgram(),
  ];
  const env = {
    ...process.env,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    PULUMI_NODEJS_TYPESCRIPT: process.argv.some((arg) => arg.endsWith('-typescript=false')) ? '' : 'true',
    PULUMI_NODEJS_TRANSPILE_ONLY: 'true',
  };
  spawn(process.execPath, args, { env, stdio: ['ignore', 'inherit', 'inherit'] }).on('close', (status) => {
    reply(new RunResponse().setError(status === 0 ? '' : `the program ended with status ${status}`).serializeBinary());
  });
}

const empty = (_, reply) => reply(Buffer.alloc(0));
const METHODS = { GetPluginInfo: empty, GetRequiredPlugins: empty, Run: run };

async function answer(request, response) {
  const method = METHODS[request.url.split('/').at(-1)];
  const body = Buffer.concat(await request.toArray());
  response.setHeader('content-type', 'application/grpc');
  response.addTrailers({ 'grpc-status': method ? '0' : '12' });
  if (!method) return void response.end();
  method(body.subarray(HEADER_BYTES), (message) => {
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32BE(message.length, 1);
    response.end(Buffer.concat([header, message]));
  });
}

const server = createServer((request, response) => void answer(request, response));
server.listen(0, '127.0.0.1', () => process.stdout.write(`${server.address().port}\n`));
