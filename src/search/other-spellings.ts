/** Reads the names that other tools give to types, such as `aws:sqs/queue:Queue` and `AWS::SQS::Queue`. */
import { INDEXED_TYPES } from './indexed-types.js';
import { cloudNamed, partsOf, singular } from './words.js';

/** Services that go by another name in Terraform. An empty name means that their types have none. */
const SERVICES: Readonly<Record<string, readonly string[]>> = {
  'aws ec2': [''],
  'aws rds': ['db', ''],
  'aws logs': ['cloudwatch', 'cloudwatchlog'],
  'aws events': ['cloudwatchevent', 'cloudwatch'],
  'aws cloudwatch': ['cloudwatchmetric'],
  'aws elasticloadbalancingv2': ['lb'],
  'aws alb': ['lb'],
  'aws certificatemanager': ['acm'],
  'aws stepfunctions': ['sfn'],
  'aws kinesisfirehose': ['kinesisfirehose'],
  'azurerm sql': ['mssql'],
  'azurerm dbforpostgresql': ['postgresql'],
  'azurerm dbformysql': ['mysql'],
};

/** Types whose names differ by more than the service. */
const RENAMED: Readonly<Record<string, string>> = {
  'aws elasticloadbalancingv2 loadbalancer': 'aws_lb',
  'aws lb loadbalancer': 'aws_lb',
  'aws alb loadbalancer': 'aws_lb',
  'aws route53 hostedzone': 'aws_route53_zone',
  'aws route53 recordset': 'aws_route53_record',
  'aws iam managedpolicy': 'aws_iam_policy',
  'aws rds dbcluster': 'aws_rds_cluster',
  'aws ec2 volume': 'aws_ebs_volume',
  'aws elasticache cachecluster': 'aws_elasticache_cluster',
  'aws serverless function': 'aws_lambda_function',
  'aws s3 bucketv2': 'aws_s3_bucket',
  'azurerm network subnet': 'azurerm_subnet',
  'azurerm network publicipaddress': 'azurerm_public_ip',
  'azurerm network loadbalancer': 'azurerm_lb',
  'azurerm compute virtualmachine': 'azurerm_linux_virtual_machine',
  'azurerm containerregistry registry': 'azurerm_container_registry',
  'azurerm documentdb databaseaccount': 'azurerm_cosmosdb_account',
  'azurerm operationalinsights workspace': 'azurerm_log_analytics_workspace',
  'azurerm web serverfarm': 'azurerm_service_plan',
  'azurerm web site': 'azurerm_linux_web_app',
  'azurerm web webapp': 'azurerm_linux_web_app',
  'azurerm containerservice managedcluster': 'azurerm_kubernetes_cluster',
  'azurerm keyvault vault': 'azurerm_key_vault',
  'google cloudfunctionsv2 function': 'google_cloudfunctions2_function',
  'google serviceaccount account': 'google_service_account',
};

const fold = (text: string): string => partsOf(text).join('');

/** The provider that the start of a type's name points at, and the rest of the name in words. */
export function splitType(text: string): { readonly provider: string; readonly words: readonly string[] } {
  const [first = '', ...rest] = partsOf(text.replace(/^(\w+)-native:/, '$1:'));
  return { provider: cloudNamed(first) ?? first, words: [...new Set(rest)] };
}

/** The namespaces of Azure whose types go by their noun alone in Terraform. */
const UNNAMED_ON_AZURE = ['network', 'compute', 'resources', 'authorization', 'managedidentity', 'app'];

function foldedAzureNames(text: string): string[] {
  const [namespace = '', ...path] = text.replace(/@.*/, '').split('/');
  const service = fold(namespace.replace(/^\w+\./, ''));
  const noun = fold(singular(path.at(-1) ?? ''));
  const renamed = RENAMED[`azurerm ${service} ${noun}`];
  const isBare = UNNAMED_ON_AZURE.includes(service) ? path.length === 1 : noun.startsWith(service);
  const services = [service, ...(SERVICES[`azurerm ${service}`] ?? []), ...(isBare ? [''] : [])];
  return [...(renamed ? [fold(renamed)] : []), ...services.map((one) => `azurerm${one}${noun}`)];
}

/** The names that `text` may have in Terraform, likeliest first and without separators. */
export function foldedNames(text: string): string[] {
  if (/^microsoft\.[\w.]+\//i.test(text)) return foldedAzureNames(text);
  const { provider } = splitType(text);
  const [, ...segments] = text.split(/:+/);
  if (segments.length === 0) return [provider + partsOf(text).slice(1).join('')];
  const noun = fold(segments.at(-1) ?? '');
  const service = segments.length > 1 ? fold(segments[0]?.split('/')[0] ?? '') : '';
  const renamed = RENAMED[`${provider} ${service} ${noun}`];
  // Most AWS and Google types start with their service, so the noun alone would be a type of some other service.
  const mayLackService = !['aws', 'google'].includes(provider) || noun.startsWith(service);
  const services = [service, ...(SERVICES[`${provider} ${service}`] ?? []), ...(mayLackService ? [''] : [])];
  return [...(renamed ? [fold(renamed)] : []), ...services.map((one) => provider + one + noun)];
}

/**
 * The types that `text` is another spelling of, best first. `own` are the types that need no Terraform provider, which
 * come before the others.
 */
export function typesSpelled(text: string, own: readonly string[]): string[] {
  const wanted = foldedNames(text).flatMap((name) => [`${name}v1`, name]);
  const keyed = [...own, ...INDEXED_TYPES.keys()].map((name) => {
    const [first = '', ...rest] = partsOf(name);
    return { name, key: (cloudNamed(first) ?? first) + rest.join('') };
  });
  const found = wanted.flatMap((one) => keyed.filter(({ key }) => key === one).map(({ name }) => name));
  const rank = (name: string): number => (own.includes(name) ? 0 : INDEXED_TYPES.get(name)?.deprecated ? 2 : 1);
  return [...new Set(found)].sort((a, b) => rank(a) - rank(b));
}
