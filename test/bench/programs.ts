// Equivalent programs for both tools. Resource i refers to an output of resource floor(i / 10), and each is written out.
import { AWS_SETTINGS } from '../support/terraform.js';

export interface Programs {
  drystone: string;
  tofu: string;
}

const each = (count: number, write: (index: number, parent: string) => string) =>
  Array.from({ length: count }, (_, index) => write(index, `r${Math.floor(index / 10)}`)).join('');

/** `edit` changes the last resource. */
export function engineAlone(count: number, edit = ''): Programs {
  const input = (index: number, reference: string) =>
    `v${index}${index === count - 1 ? edit : ''}${index ? `-\${${reference}.id}` : ''}`;
  return {
    drystone: `name: bench\nresources:\n${each(count, (index, parent) => `  r${index}:\n    type: core:Value\n    properties:\n      input: ${input(index, parent)}\n`)}`,
    tofu: each(
      count,
      (index, parent) =>
        `resource "terraform_data" "r${index}" {\n  input = "${input(index, `terraform_data.${parent}`)}"\n}\n`,
    ),
  };
}

/** The ten that refer to one resource have equal properties, unless `distinct` is set. */
export function randomStrings(count: number, distinct = false): Programs {
  const keeper = (index: number, reference: string) =>
    index ? `${distinct ? `v${index}-` : ''}\${${reference}.result}` : 'root';
  const yaml = (index: number, parent: string) =>
    `  r${index}:\n    type: random_string\n    properties:\n      length: 8\n      keepers:\n        parent: ${keeper(index, parent)}\n`;
  const hcl = (index: number, parent: string) =>
    `resource "random_string" "r${index}" {\n  length = 8\n  keepers = { parent = "${keeper(index, `random_string.${parent}`)}" }\n}\n`;
  return {
    drystone: `name: bench\nproviders:\n  tf: { source: "terraform:hashicorp/random" }\nresources:\n${each(count, yaml)}`,
    tofu: each(count, hcl),
  };
}

export function oneVpc(): Programs {
  const settings = Object.entries(AWS_SETTINGS).map(([name, value]) => `  ${name} = ${JSON.stringify(value)}\n`);
  return {
    drystone: `name: bench\nproviders:\n  tf:\n    source: terraform:hashicorp/aws\n    config: ${JSON.stringify(AWS_SETTINGS)}\nresources:\n  it: { type: aws_vpc, properties: { cidr_block: 10.0.0.0/16 } }\n`,
    tofu: `provider "aws" {\n${settings.join('')}}\nresource "aws_vpc" "it" {\n  cidr_block = "10.0.0.0/16"\n}\n`,
  };
}

/** One queue, as a type of Cloud Control and as a Terraform type. */
export const oneQueue = {
  native: 'name: bench\nresources:\n  it: { type: AWS::SQS::Queue }\n',
  terraform: `name: bench\nproviders:\n  tf:\n    source: terraform:hashicorp/aws\n    config: ${JSON.stringify(AWS_SETTINGS)}\nresources:\n  it: { type: aws_sqs_queue }\n`,
};

export const loop = (count: number, type = 'core:Value', more = '') =>
  `name: bench\n${more}resources:\n  items:\n    type: ${type}\n    forEach: \${[1..${count}]}\n    properties:\n      input: item-\${each.key}\n`;

/** Each item of the second loop depends on the whole of the first. */
export const twoLoops = (count: number) =>
  `${loop(count)}  later:\n    type: core:Value\n    forEach: \${[1..${count}]}\n    properties: { input: later }\n    options: { dependsOn: [items] }\n`;

export const SLOW_PROVIDER = `export default { resources: { Thing: {
  inputs: { input: 'string' },
  create: ({ mark }) => new Promise((resolve) => setTimeout(resolve, 100, { id: mark })),
} } };`;
