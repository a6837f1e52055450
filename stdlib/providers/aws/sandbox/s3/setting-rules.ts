import { Refusal } from '../call.js';
import type { XmlElement } from '../xml.js';
import { all, BOOLEAN, invalidArgument, malformed, NUMBER, TAG, TEXT, textAt, type Shape } from './documents.js';

export interface SettingRules {
  readonly root: string;
  readonly shape: Shape;
  readonly check?: (document: XmlElement) => void;
  /** What a new bucket has, and what a delete goes back to unless `missing` is set. */
  readonly initial?: string;
  /** The error code for reading a setting that is not there. */
  readonly missing?: string;
}

const invalidRequest = (message: string): Refusal => new Refusal('InvalidRequest', message);
const CLASSES = ['STANDARD_IA', 'INTELLIGENT_TIERING', 'ONEZONE_IA', 'GLACIER_IR', 'GLACIER', 'DEEP_ARCHIVE'];
const STORAGE_CLASS = new RegExp(`^(${CLASSES.join('|')})$`);
const CONDITIONS = { 'Prefix?': TEXT, 'ObjectSizeGreaterThan?': NUMBER, 'ObjectSizeLessThan?': NUMBER };
const BLOCKS = ['BlockPublicAcls', 'IgnorePublicAcls', 'BlockPublicPolicy', 'RestrictPublicBuckets'];

/** The settings of a bucket that S3 keeps as the document that it was sent, by subresource. */
export const SETTING_RULES: Readonly<Record<string, SettingRules>> = {
  versioning: { root: 'VersioningConfiguration', shape: { Status: /^(Enabled|Suspended)$/ }, initial: '' },

  publicAccessBlock: {
    root: 'PublicAccessBlockConfiguration',
    shape: Object.fromEntries(BLOCKS.map((name) => [`${name}?`, BOOLEAN])),
    initial: BLOCKS.map((name) => `<${name}>true</${name}>`).join(''),
    missing: 'NoSuchPublicAccessBlockConfiguration',
  },

  encryption: {
    root: 'ServerSideEncryptionConfiguration',
    shape: {
      Rule: {
        ApplyServerSideEncryptionByDefault: { SSEAlgorithm: /^(AES256|aws:kms(:dsse)?)$/, 'KMSMasterKeyID?': TEXT },
        'BucketKeyEnabled?': BOOLEAN,
      },
    },
    initial:
      '<Rule><ApplyServerSideEncryptionByDefault><SSEAlgorithm>AES256</SSEAlgorithm></ApplyServerSideEncryptionByDefault>' +
      '<BucketKeyEnabled>false</BucketKeyEnabled></Rule>',
    check(document) {
      const [byDefault] = all(document, 'Rule', 'ApplyServerSideEncryptionByDefault');
      if (textAt(byDefault, 'SSEAlgorithm') === 'AES256' && textAt(byDefault, 'KMSMasterKeyID') !== undefined) {
        throw invalidArgument('a KMSMasterKeyID is not applicable if the default sse algorithm is not aws:kms');
      }
    },
  },

  lifecycle: {
    root: 'LifecycleConfiguration',
    missing: 'NoSuchLifecycleConfiguration',
    shape: {
      'Rule+': {
        'ID?': /^.{0,255}$/s,
        Status: /^(Enabled|Disabled)$/,
        Filter: { ...CONDITIONS, 'Tag?': TAG, 'And?': { ...CONDITIONS, 'Tag*': TAG } },
        'Expiration?': { 'Days?': NUMBER, 'ExpiredObjectDeleteMarker?': BOOLEAN },
        'Transition*': { Days: NUMBER, StorageClass: STORAGE_CLASS },
        'NoncurrentVersionTransition*': { NoncurrentDays: NUMBER, StorageClass: STORAGE_CLASS },
        'NoncurrentVersionExpiration?': { NoncurrentDays: NUMBER, 'NewerNoncurrentVersions?': NUMBER },
        'AbortIncompleteMultipartUpload?': { DaysAfterInitiation: NUMBER },
      },
    },
    check(document) {
      const ids = all(document, 'Rule', 'ID').map(({ text }) => text);
      if (new Set(ids).size < ids.length) throw invalidArgument('Rule ID must be unique');
      if (document.children.length > 1000) throw malformed();
      document.children.forEach(checkLifecycleRule);
    },
  },

  cors: {
    root: 'CORSConfiguration',
    missing: 'NoSuchCORSConfiguration',
    shape: {
      'CORSRule+': {
        'ID?': TEXT,
        'AllowedOrigin+': TEXT,
        'AllowedMethod+': TEXT,
        'AllowedHeader*': TEXT,
        'ExposeHeader*': TEXT,
        'MaxAgeSeconds?': NUMBER,
      },
    },
    check(document) {
      if (document.children.length > 100) throw invalidRequest('The number of CORS rules should not exceed 100');
      for (const { name, text } of document.children.flatMap(({ children }) => children)) {
        if (name === 'AllowedMethod' && !/^(GET|HEAD|PUT|POST|DELETE)$/.test(text)) {
          throw invalidRequest(`Found unsupported HTTP method in CORS config. Unsupported method is ${text}`);
        }
        if (name !== 'ID' && text.split('*').length > (name === 'ExposeHeader' ? 1 : 2)) {
          throw invalidRequest(`${name} "${text}" has too many wildcards`);
        }
      }
    },
  },

  website: {
    root: 'WebsiteConfiguration',
    missing: 'NoSuchWebsiteConfiguration',
    shape: {
      'IndexDocument?': { Suffix: TEXT },
      'ErrorDocument?': { Key: TEXT },
      'RedirectAllRequestsTo?': { HostName: TEXT, 'Protocol?': /^https?$/ },
    },
    check(document) {
      if (all(document, 'RedirectAllRequestsTo').length > 0) {
        if (document.children.length === 1) return;
        throw invalidArgument('RedirectAllRequestsTo cannot be provided in conjunction with other Routing Rules');
      }
      if (!/^[^/]+$/.test(textAt(document, 'IndexDocument', 'Suffix') ?? '')) {
        throw invalidArgument('The IndexDocument Suffix is missing or not well formed');
      }
    },
  },
};

function checkLifecycleRule(rule: XmlElement): void {
  const [filter] = all(rule, 'Filter');
  const [and] = all(filter, 'And');
  const [expiration] = all(rule, 'Expiration');
  if ((filter?.children.length ?? 0) > 1 || (and && and.children.length < 2)) throw malformed();
  if (expiration && expiration.children.length !== 1) throw malformed();
  if (rule.children.every(({ name }) => ['ID', 'Status', 'Filter'].includes(name))) {
    throw invalidRequest('At least one action needs to be specified in a rule');
  }
  const picksObjects = (and ?? filter)?.children.some(({ name }) => name !== 'Prefix');
  const tidies = [...all(rule, 'AbortIncompleteMultipartUpload'), ...all(expiration, 'ExpiredObjectDeleteMarker')];
  if (picksObjects && tidies[0]) throw invalidRequest(`${tidies[0].name} cannot be specified with Tags or Object Size`);

  for (const [kind, unit] of [
    ['', 'Days'],
    ['NoncurrentVersion', 'NoncurrentDays'],
  ] as const) {
    const end = Number(textAt(rule, `${kind}Expiration`, unit) ?? Infinity);
    if (end === 0) throw invalidArgument(`'${unit}' for ${kind}Expiration action must be a positive integer`);
    const moves = all(rule, `${kind}Transition`)
      .map((move) => ({ days: Number(textAt(move, unit)), to: textAt(move, 'StorageClass') ?? '' }))
      .sort((a, b) => CLASSES.indexOf(a.to) - CLASSES.indexOf(b.to));
    moves.forEach(({ days, to }, index) => {
      const earlier = moves[index - 1];
      const refuse = (reason: string): Refusal => invalidArgument(`'${unit}' in the transition to '${to}' ${reason}`);
      if (earlier?.to === to) throw invalidRequest("'StorageClass' must be different for the transitions of a rule");
      if (to.endsWith('_IA') && days < 30) throw refuse('must be greater than or equal to 30');
      if (days >= end) throw refuse('must be less than in the expiration');
      if (earlier && earlier.days >= days) throw refuse(`must be greater than in the transition to '${earlier.to}'`);
    });
  }
}
