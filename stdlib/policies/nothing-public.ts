import { definePolicy, type Json, type PolicyResource, type Violation } from '../../src/plugin/index.js';
import { exceptSetting, isExcepted } from './is-excepted.js';
import { isPublicPolicy } from './is-public-policy.js';
import { nativeSettingsOf } from './native-settings.js';
import { isJudged, publicSettingsOf } from './public-settings.js';

type Rule = (properties: PolicyResource['properties']) => Violation[];

function keep(property: string, safe: Json, message: string): Rule {
  const violation = {
    message,
    hint: `Remove "${property}", or list the resource under "except" in the policy's config.`,
    path: [property],
  };
  return (properties) => (properties[property] === safe ? [] : [violation]);
}

const RULES: Readonly<Record<string, Rule>> = {
  'aws:s3:Bucket': keep('blockPublicAccess', true, 'its files can be made public'),
  'aws:s3:BucketPolicy': ({ policy }) =>
    isPublicPolicy(policy)
      ? [{ message: 'it lets everyone in', hint: 'Name who may have access as the Principal.', path: ['policy'] }]
      : [],
  'azure:storage:Account': keep('allowAnonymousAccess', false, 'its containers can be made public'),
  'azure:storage:Container': keep('anonymousAccess', 'Private', 'anyone can read its files'),
  'gcp:storage:Bucket': keep('publicAccessPrevention', true, 'its files can be made public'),
  'gcp:bigquery:Dataset': ({ access }) =>
    (access as { specialGroup?: string; iamMember?: string }[]).flatMap(({ specialGroup, iamMember }, index) =>
      /^all(Authenticated)?Users$/i.test(specialGroup ?? iamMember ?? '')
        ? [{ message: 'it is open to everyone', hint: 'Name a user, a group or a domain.', path: ['access', index] }]
        : [],
    ),
};

const BUILT_IN = /^(aws|azure|gcp|core|local|random):/;

export default definePolicy({
  description:
    'Refuses storage, databases, access policies and ports other than 80 and 443 that are open to everyone. It warns about types that it cannot check.',
  config: { except: exceptSetting },
  onDestroy: false,
  checkResource({ resource, config, report }) {
    if (isExcepted(resource.address, config.except)) return;
    for (const violation of RULES[resource.type]?.(resource.properties) ?? []) report(violation);
    for (const { property, isOpen, message, remedy } of nativeSettingsOf(resource.type) ??
      publicSettingsOf(resource.type)) {
      if (!isOpen(resource)) continue;
      report({
        message,
        hint: `${remedy}, or list the resource under "except" in the policy's config.`,
        path: property.split('.'),
      });
    }
  },
  checkPlan({ resources, config, report }) {
    const kept = resources.filter(({ action, address }) => action !== 'delete' && !isExcepted(address, config.except));
    const types = [...new Set(kept.map(({ type }) => type))].filter(
      (type) => !BUILT_IN.test(type) && !isJudged(type) && !nativeSettingsOf(type),
    );
    if (types.length === 0) return;
    report({
      unjudged: true,
      message: types.sort().join(', '),
      hint: 'It does not know what makes these public. Check them yourself, then list them under "except" in its config.',
    });
  },
});
