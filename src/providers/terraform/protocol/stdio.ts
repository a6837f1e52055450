/** After the handshake, a provider sends its output through this call. It blocks if nobody reads that output. */
export const STDIO_PATH = '/plugin.GRPCStdio/StreamStdio';
