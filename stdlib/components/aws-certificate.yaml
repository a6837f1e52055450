description: An HTTPS certificate on AWS for a domain in one of your Route 53 zones. AWS renews it.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  domain:
    pattern: '^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$'
    message: Give a name in small letters, such as www.example.com, without https:// or a path.
    description: The name to certify, such as www.example.com.
  dnsZone:
    type: string
    optional: true
    description: The Route 53 zone that holds the domain. If left out, it is the last two parts of the domain.
  region: { type: string, optional: true, description: "Its region, if not the provider's. CloudFront needs us-east-1." }
  tags: { type: map, values: string, default: {}, description: The certificate's tags. }

variables:
  zoneName: ${$replace(inputs.dnsZone ?? $join($split(inputs.domain, '.')[[-2, -1]], '.'), /\.$/, '')}
  challenge: ${certificate.domain_validation_options[0]}

lookups:
  zone:
    type: aws_route53_zone
    properties:
      name: >-
        ${$substring('.' & inputs.domain, -$length('.' & zoneName)) = '.' & zoneName ? zoneName
        : $error('the domain ' & inputs.domain & ' is not in the dnsZone ' & zoneName)}
      private_zone: false

resources:
  # A certificate cannot be deleted while it is in use, so its successor has to come first.
  certificate:
    type: aws_acm_certificate
    properties:
      domain_name: ${inputs.domain}
      validation_method: DNS
      region: ${inputs.region ?? null}
      tags: ${inputs.tags}
    options: { deleteBeforeReplace: false }
  proof:
    type: aws_route53_record
    properties:
      zone_id: ${zone.zone_id}
      name: ${challenge.resource_record_name}
      type: CNAME
      records: ['${challenge.resource_record_value}']
      ttl: 300
  issued:
    type: aws_acm_certificate_validation
    properties:
      certificate_arn: ${certificate.arn}
      validation_record_fqdns: ['${proof.fqdn}']
      region: ${inputs.region ?? null}
    options: { deleteBeforeReplace: false }

outputs:
  arn: ${issued.certificate_arn}
  zoneId: ${zone.zone_id}
