import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../../../core/environment.js';

/** Drystone's keys and tokens, and Pulumi's own config, which would take the place of the stack's. */
const NEVER_PASSED = /^(?:DRYSTONE_|PULUMI_(?:CONFIG|ACCESS_TOKEN|ENABLE_LEGACY_APPLY))/i;
const OF_A_CLOUD =
  /^(?:AWS|AMAZON|BOTO|AZURE|ARM|MSI|IDENTITY|GOOGLE|GCLOUD|GCP|GCE|CLOUDSDK|KUBE|TF|ACTIONS_ID)_|^KUBECONFIG$/i;
const CREDENTIAL = /TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|(?:_|API)KEY(?:_ID)?$|AUTH/i;
const PLACE = /^(?:AWS_(?:DEFAULT_)?REGION|(?:GOOGLE|GOOGLE_CLOUD)_(?:PROJECT|REGION|ZONE)|ARM_LOCATION)$/i;
const HOME_VARIABLES = ['HOME', 'USERPROFILE', 'APPDATA', 'XDG_CONFIG_HOME'];
/** Nothing can listen on port 0. */
const NOWHERE = '127.0.0.1:0';

function filtered(env: Environment, isKept: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name)));
}

export function programEnvironment(env: Environment): Environment {
  return filtered(env, (name) => !NEVER_PASSED.test(name));
}

/** Takes away the credentials in variables, in the home folder and in the machine's metadata service. */
export function withoutCredentials(env: Environment, emptyFolder: string): Environment {
  const home = env.HOME ?? homedir();
  return {
    // What was installed for the user is still found.
    ...(process.platform === 'linux' && { PYTHONUSERBASE: join(home, '.local') }),
    ...filtered(env, (name) => PLACE.test(name) || !(OF_A_CLOUD.test(name) || CREDENTIAL.test(name))),
    ...Object.fromEntries(HOME_VARIABLES.map((name) => [name, emptyFolder])),
    AWS_EC2_METADATA_DISABLED: 'true',
    GCE_METADATA_HOST: NOWHERE,
    AZURE_POD_IDENTITY_AUTHORITY_HOST: `http://${NOWHERE}`,
  };
}
