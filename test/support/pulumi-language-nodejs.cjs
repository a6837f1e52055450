// Pulumi's command needs a language host to run a Node program, and conda-forge has none. This is the least that
// will do. It uses the gRPC stubs of Pulumi's own SDK, which NODE_PATH leads to.
const { spawn } = require('node:child_process');
const grpc = require('@grpc/grpc-js');
const { LanguageRuntimeService } = require('@pulumi/pulumi/proto/language_grpc_pb');
const { GetRequiredPluginsResponse, RunResponse } = require('@pulumi/pulumi/proto/language_pb');
const { PluginInfo } = require('@pulumi/pulumi/proto/plugin_pb');

function run({ request }, reply) {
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
    reply(null, new RunResponse().setError(status === 0 ? '' : `the program ended with status ${status}`));
  });
}

const server = new grpc.Server();
server.addService(LanguageRuntimeService, {
  getPluginInfo: (_, reply) => reply(null, new PluginInfo().setVersion('1.0.0')),
  getRequiredPlugins: (_, reply) => reply(null, new GetRequiredPluginsResponse()),
  run,
});
server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  process.stdout.write(`${port}\n`);
});
