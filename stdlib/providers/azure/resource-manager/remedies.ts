/** What the user can do about a refusal, where that depends on the resource. */
import type { Advise, Remedy } from '../client/explain-failure.js';

const HINTS: Readonly<Record<string, string>> = {
  ParentResourceNotFound: 'Check "parent". If this program creates it, refer to it, as in "parent: ${NAME}".',
  PrincipalNotFound:
    'Check principalId. For an identity that has only just been made, also set "principalType: ServicePrincipal".',
  RoleAssignmentExists: 'The principal has this role already. Import that assignment, or remove this one.',
  PreconditionFailed: 'Someone else keeps changing it. Run the command again.',
};
const BAD_VERSION = /^(NoRegisteredProviderFound|InvalidApiVersion\w*|InvalidResourceType|InvalidResourceNamespace)$/;

/** `changed` has the paths that an update changes. It is left out for other requests. */
export function adviseOn(id: string, changed?: readonly string[]): Advise {
  return ({ code, status, message, request }, usual): Remedy | undefined => {
    if (/^(MissingSubscriptionRegistration|SubscriptionNotRegistered|MissingRegistrationFor\w+)$/.test(code)) {
      const namespace = /.*\/providers\/([\w.]+)/i.exec(id)?.[1];
      const hint = `Register the service for this subscription, once: az provider register --namespace ${namespace}`;
      return { code: 'invalid-value', hint };
    }
    if (BAD_VERSION.test(code)) {
      const hint =
        'Check the type and the location. To use a version that Azure lists, add it to the type, as in TYPE@2024-05-01.';
      return { code: 'invalid-value', hint };
    }
    if (Object.hasOwn(HINTS, code)) return { hint: HINTS[code] };
    if (status === 405 && request?.method === 'DELETE') {
      const hint =
        'Resource Manager cannot delete this type. Set the option "retainOnDelete: true" and run "drystone up" first.';
      return { hint };
    }
    if (/^InUse|InUse$|CannotBeDeleted/.test(code) && !changed)
      return { hint: 'Remove what uses it first. If that is in this program, refer to this resource there.' };
    if (usual || !changed?.length || (status !== 400 && status !== 409)) return undefined;
    const named = changed.filter((path) => message.toLowerCase().includes(path.split('.').at(-1)?.toLowerCase() ?? ''));
    const paths = (named.length > 0 ? named : changed).join(', ');
    return {
      code: 'invalid-value',
      hint: `Correct the value, or undo the change. If Azure cannot change it in place, have the resource deleted and made anew with:\n  options:\n    replaceOnChanges: [${paths}]`,
    };
  };
}
