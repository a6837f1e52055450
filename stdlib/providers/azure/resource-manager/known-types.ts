/** What the specifications do not say about types. Every pattern is matched against a type's whole name. */
import type { Json, NamingRules } from '../../../../src/plugin/index.js';
import type { TypeData } from './catalog.js';
import { jsonAt } from './json.js';

/** `*` stands for any part of a name. */
function anyOf(names: string): RegExp {
  const patterns = names.trim().split(/\s+/).join('|').replaceAll('*', '.*');
  return new RegExp(`^Microsoft\\.(?:${patterns})$`, 'i');
}

const ALWAYS_THERE = anyOf(`Storage/storageAccounts/(blob|file|queue|table)Services
  Web/*/(config|basicPublishingCredentialsPolicies) DocumentDB/*/(throughputSettings|settings) */networkRuleSets
  (Sql|Synapse)/*/(\\w*auditingSettings|securityAlertPolicies|advancedThreatProtectionSettings|transparentDataEncryption)
  (Sql|Synapse)/*/(backup\\w+RetentionPolicies|(connection|geoBackup|dataMasking)Policies|encryptionProtector|sqlAgent)
  Sql/*/advisors Insights/components/(ProactiveDetectionConfigs|pricingPlans) Security/defenderForStorageSettings
  DBfor*/((coordinator|node)?configurations|advancedThreatProtectionSettings|securityAlertPolicies) ApiManagement/service/portalsettings
  RecoveryServices/vaults/backup(storage|Encryption)?configs? AppPlatform/Spring/(configServers|monitoringSettings)
  Security/(pricings|settings|advancedThreatProtectionSettings) Resources/tags KeyVault/vaults/accessPolicies`);

/** These can be read before they are made, and after they are deleted. The field then has no value. */
const BLANK_WITHOUT: readonly (readonly [RegExp, string])[] = [
  [anyOf('Web/*/networkConfig'), 'subnetResourceId'],
  [anyOf('Web/sites*/sourcecontrols'), 'repoUrl'],
  [anyOf('(Sql|Synapse)/*/vulnerabilityAssessments'), 'storageContainerPath'],
  [anyOf('Sql/*/sqlVulnerabilityAssessments'), 'state'],
  [anyOf('(Sql|Synapse)/*/azureADOnlyAuthentications'), 'azureADOnlyAuthentication'],
  [anyOf('Storage/*/immutabilityPolicies'), 'immutabilityPeriodSinceCreationInDays'],
];

const HOLDS_DATA =
  anyOf(`Resources/(resourceGroups|deploymentStacks) Storage/storageAccounts(/*/(containers|shares|queues|tables))?
  Compute/(disks|snapshots|images|virtualMachines|restorePointCollections|galleries/*/versions) KeyVault/(vaults|managedHSMs)(/keys)?
  (Sql|DBfor\\w+)/(servers|flexibleServers|managedInstances|serverGroupsv2)(/databases)? Cache/redis(Enterprise(/databases)?)?
  DocumentDB/(databaseAccounts|\\w+Clusters) DocumentDB/*(databases|containers|collections|tables|keyspaces|graphs)
  Kusto/clusters(/databases)? Synapse/workspaces(/sqlPools)? Databricks/workspaces Search/searchServices
  NetApp/*/(volumes|snapshots|backups|backupVaults) ContainerRegistry/registries ContainerService/managedClusters
  OperationalInsights/workspaces(/tables)? Insights/components Monitor/accounts RecoveryServices/vaults(/*/protectedItems)?
  DataProtection/backupVaults(/backupInstances)? EventHub/namespaces(/eventhubs)? Devices/IotHubs
  ServiceBus/namespaces(/queues|/topics|/topics/subscriptions)? AppConfiguration/configurationStores
  DataLakeStore/accounts ElasticSan/*(elasticSans|volumes) MachineLearningServices/workspaces KeyVault/vaults/secrets`);

const GLUE =
  anyOf(`Authorization/* ManagedIdentity/* Web/serverfarms Insights/(\\w+Alerts|\\w+Rules|actionGroups|\\w+Settings)
  Network/(virtualNetworks|networkSecurityGroups|applicationSecurityGroups|routeTables|loadBalancers)(/*)?
  Network/(networkInterfaces|natGateways|privateEndpoints|applicationGateways)(/*)? Network/(private)?dnsZones/*
  */*/\\w*(Rules|Policies|Assignments|Associations|Links|Bindings|Connections|administrators|savedSearches)`);

const GUID_NAMED = anyOf('Authorization/role\\w+ DocumentDB/databaseAccounts/\\w+Role(Assignments|Definitions)');
const GLOBAL = anyOf(`Network/(dnsZones|privateDnsZones(/virtualNetworkLinks)?|trafficmanagerprofiles|frontDoors)
  Insights/(actionGroups|activityLogAlerts|metricAlerts) Cdn/profiles(/afdEndpoints)? Communication/\\w+Services`);
/** A generated name would be of no use, because the name says what the resource is for. */
const MEANINGFUL_NAME = anyOf('Network/(private)?dnsZones(/(?!virtualNetworkLinks).*)? */hostNameBindings');
const NO_HYPHENS = anyOf(
  'Storage/storageAccounts(/tableServices/tables)? ContainerRegistry/registries Compute/galleries',
);
const SHORT_NAME = anyOf('Storage/storageAccounts KeyVault/vaults');
const USUAL_NAME_LENGTH = 40;

type Named = Pick<TypeData, 'name'>;

export const isGroup = ({ name }: Named): boolean => name.toLowerCase() === 'microsoft.resources/resourcegroups';
export const hasGuidName = ({ name }: Named): boolean => GUID_NAMED.test(name);
export const isGlobal = ({ name }: Named): boolean => GLOBAL.test(name);

/** Settings that come and go with their parent. A create changes them, and a delete leaves them. */
export const isAlwaysThere = ({ name }: Named): boolean => ALWAYS_THERE.test(name);

export function isBlank({ name }: Named, real: Json): boolean {
  const isSet = (value: Json | undefined): boolean => Boolean(value) && value !== 'Disabled';
  return BLANK_WITHOUT.some(([types, field]) => types.test(name) && !isSet(jsonAt(real, 'properties', field)));
}

export const isWebApp = ({ name }: Named): boolean => /^Microsoft\.Web\/sites(\/slots)?$/i.test(name);
export const isVaultAccess = ({ name }: Named): boolean => /KeyVault\/vaults\/accessPolicies$/i.test(name);
export const isVaultSecret = ({ name }: Named): boolean => /KeyVault\/vaults\/secrets$/i.test(name);
export const deletesNothing = (type: Named): boolean => isAlwaysThere(type) && !isVaultAccess(type);

export const DELETED_TAG = 'drystone_deleted';
export const countsAsDeleted = (type: Named, real: Json | undefined): boolean =>
  isVaultSecret(type) && jsonAt(real, 'tags', DELETED_TAG) !== undefined;

/** A parent has at most one of each name that the specification lists. */
export const hasFixedName = ({ naming }: TypeData): boolean => naming.choices !== undefined;

export function holdsData(type: Named): boolean | 'unknown' {
  if (HOLDS_DATA.test(type.name)) return true;
  return GLUE.test(type.name) || isAlwaysThere(type) ? false : 'unknown';
}

function takesHyphens(pattern = ''): boolean {
  try {
    return new RegExp(pattern).test('shop-dev-a1b2c3') || !new RegExp(pattern).test('shopdeva1b2c3');
  } catch {
    // The pattern is in the syntax of another language.
    return true;
  }
}

/** Undefined if the program has to give the name. */
export function namingOf(type: TypeData): NamingRules | undefined {
  const { name, naming } = type;
  if (hasFixedName(type) || isAlwaysThere(type) || MEANINGFUL_NAME.test(name)) return undefined;
  return {
    maxLength: Math.min(naming.maxLength ?? Infinity, SHORT_NAME.test(name) ? 24 : USUAL_NAME_LENGTH),
    separator: NO_HYPHENS.test(name) || !takesHyphens(naming.pattern) ? '' : '-',
    lowerCase: true,
  };
}

/** The settings of web apps are read with a POST where they hold secrets, and otherwise with a GET. */
export const isWebConfig = ({ name }: Named): boolean => /^Microsoft\.Web\/sites(\/slots)?\/config$/i.test(name);

/** There is no way to read it. */
export const isBlind = (type: TypeData): boolean => type.unreadable === true && !isWebConfig(type);
