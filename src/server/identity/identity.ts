/** The identities in the clouds that an environment gives to jobs. None of this is secret. */
import Type, { type Static } from 'typebox';
import type { CloudIdentity } from '../../cloud/team/protocol.js';
import { can, type Actor } from '../access/actor.js';
import { Fields } from '../http/schemas.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';

const like = (pattern: string, description: string): Type.TString =>
  Type.String({ pattern: `^${pattern}$`, maxLength: 600, description });

const Role = like('arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+', 'The ARN of an IAM role');
const AzureId = like('[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}', 'A GUID');
const Provider = like(
  'projects/[0-9]+/locations/global/workloadIdentityPools/[a-z0-9-]+/providers/[a-z0-9-]+',
  'The full name of a workload identity provider',
);
const Account = like('[A-Za-z0-9._-]+@[A-Za-z0-9.-]+', "A service account's email address");

/** Each field that starts with `preview` takes the other's place in a job that changes nothing. */
export const Identity = Fields({
  aws: Type.Optional(Fields({ role: Role, previewRole: Type.Optional(Role) })),
  azure: Type.Optional(
    Fields({
      tenant: AzureId,
      client: AzureId,
      previewClient: Type.Optional(AzureId),
      subscription: Type.Optional(AzureId),
    }),
  ),
  google: Type.Optional(
    Fields({
      provider: Provider,
      serviceAccount: Type.Optional(Account),
      previewServiceAccount: Type.Optional(Account),
    }),
  ),
});
export type Identity = Static<typeof Identity>;

/** Only a trusted job of a real stack gets tokens, and only for its own stack. */
export function getsIdentity(actor: Actor, stack: StackRow): boolean {
  return !stack.sandbox && can(actor, 'report', nameOf(stack)) && can(actor, 'use-key', nameOf(stack));
}

/** For each cloud, the last environment that names it wins. */
export function identityOf(identities: readonly (Identity | undefined)[], applies: boolean): CloudIdentity {
  const { aws, azure, google } = Object.assign({}, ...identities) as Identity;
  const choose = <T>(usual: T, preview: string | undefined): T | string => (applies ? usual : (preview ?? usual));
  return {
    aws: aws && { role: choose(aws.role, aws.previewRole) },
    azure: azure && {
      tenant: azure.tenant,
      client: choose(azure.client, azure.previewClient),
      subscription: azure.subscription,
    },
    google: google && {
      provider: google.provider,
      serviceAccount: choose(google.serviceAccount, google.previewServiceAccount),
    },
  };
}
