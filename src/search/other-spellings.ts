/** Reads the names that other tools give to types, such as `aws:sqs/queue:Queue` and `AWS::SQS::Queue`. */
import { INDEXED_TYPES } from './indexed-types.js';
import { cloudNamed, partsOf } from './words.js';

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

/** The names that `text` may have in Terraform, likeliest first and without separators. */
function foldedNames(text: string): string[] {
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
