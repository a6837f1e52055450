import { fold, nearest } from './spelling.js';

/** An unknown key like this may stand before a secret, so its line is not shown. */
export const SECRET_SOUNDING = /passw|pass\b|pwd|secret|token|credential|(?:api|access|private).?key/i;

/** Our keys and choices, each with what other tools and everyday speech call it. */
const OTHER_WORDS: Readonly<Record<string, string>> = {
  name: 'project projectName title bucket bucketName tableName attributeName indexName',
  description: 'desc comment note notes help doc',
  include: 'import imports includes files',
  config: 'configuration settings parameters params inputs with properties variables vars values env',
  variables: 'vars locals constants',
  providers: 'cloud clouds requiredProviders',
  lookups: 'data dataSources existing',
  resources: 'services modules components infrastructure',
  outputs: 'exports results returns',
  inputs: 'parameters params args arguments',
  policies: 'rules checks',
  extends: 'inherit inherits base parent include',
  type: 'kind resource resourceType source uses component module attributeType',
  properties: 'props spec config settings inputs with args arguments params parameters attributes',
  options: 'opts lifecycle',
  when: 'if condition enabled only onlyIf',
  forEach: 'for each loop repeat withItems items matrix',
  dependsOn: 'depends needs after requires dependencies waitFor',
  protect: 'preventDestroy protected protection deletionProtection preventDelete lock locked',
  retainOnDelete: 'retain keep keepOnDelete deletionPolicy skipDestroy',
  ignoreChanges: 'ignore',
  aliases: 'moved movedFrom renamedFrom oldName previousName formerly',
  replaceWith: 'replaceTriggeredBy',
  timeouts: 'customTimeouts',
  default: 'defaultValue',
  allowed: 'enum options choices values allowedValues oneOf',
  secret: 'sensitive noEcho encrypted hidden',
  pattern: 'regex regexp allowedPattern',
  min: 'minimum minValue minLength minItems',
  max: 'maximum maxValue maxLength maxItems',
  fields: 'properties',
  require: 'rule check assert condition must expect',
  types: 'resources appliesTo',
  level: 'severity enforcement enforcementLevel',
  stacks: 'environments',
  message: 'errorMessage error',
  expect: 'assert asserts assertions check checks expected',
  run: 'command',
  block: 'error deny mandatory fail',
  warn: 'warning advisory',
  preview: 'plan',
  up: 'apply deploy',
  tags: 'labels',
  labels: 'tags',
  region: 'location',
  location: 'region',
  partitionKey: 'hashKey primaryKey keySchema key',
  sortKey: 'rangeKey',
  globalIndexes: 'globalSecondaryIndex globalSecondaryIndexes indexes gsi',
  localIndexes: 'localSecondaryIndex localSecondaryIndexes',
  timeToLiveAttribute: 'ttl ttlAttribute timeToLive',
  pointInTimeRecovery: 'backup backups pitr',
  onDemand: 'payPerRequest',
  schema: 'columns fields',
  content: 'body text data',
  path: 'file filename',
  input: 'value',
  length: 'size',
};

/** The candidate that has the same meaning as `word`, under another name or in another letter case. */
export function synonymOf(word: string, candidates: readonly string[]): string | undefined {
  const folded = fold(word);
  const means = (ours: string): boolean =>
    Object.hasOwn(OTHER_WORDS, ours) && (OTHER_WORDS[ours] ?? '').toLowerCase().split(' ').includes(folded);
  return candidates.find((ours) => fold(ours) === folded) ?? candidates.find(means);
}

/** The candidate that `word` stands for, by its meaning or else by its spelling. */
export function meantBy(word: string, candidates: readonly string[]): string | undefined {
  return synonymOf(word, candidates) ?? nearest(word, candidates);
}
