// Gives every test file an empty home, dummy credentials, and no way off this computer.
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';

const require = createRequire(import.meta.url);
const guard = require.resolve('./loopback-only.cjs');
require(guard);

// The next file may run in this process.
const before = { ...process.env };

const inherited = /^(AWS_|AZURE_|ARM_|GOOGLE_|GCLOUD_|GCE_|CLOUDSDK_|DRYSTONE_|XDG_|FORCE_COLOR$)|_EMULATOR_HOST$/;
for (const name of Object.keys(process.env)) if (inherited.test(name)) delete process.env[name];

// Package managers keep their settings and caches here; only the tests that install something use it.
process.env.TEST_REAL_HOME ??= homedir();

const home = mkdtempSync(join(tmpdir(), 'drystone-home-'));
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  APPDATA: home,
  NODE_OPTIONS: `--require ${JSON.stringify(guard)}`,
  // Plugins run in the test's own process, which is quicker and lets a fake provider be reached through globalThis.
  DRYSTONE_ISOLATE: 'false',
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'testing',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  AZURE_TOKEN_CREDENTIALS: 'EnvironmentCredential',
  METADATA_SERVER_DETECTION: 'none',
  GCE_METADATA_HOST: '127.0.0.1:9',
});

afterAll(() => {
  vi.useRealTimers().restoreAllMocks().unstubAllGlobals().unstubAllEnvs();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, before);
  rmSync(home, { recursive: true, force: true });
});
