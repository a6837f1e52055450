description: A website on AWS, on HTTPS. CloudFront serves the files of a folder from a private bucket.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  folder:
    type: string
    min: 1
    description: The folder with index.html and the other files. Hidden files are not published, except in .well-known.
  domain:
    optional: true
    pattern: '^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$'
    message: Give a name in small letters, such as www.example.com, without https:// or a path.
    description: Its own name, such as www.example.com. If left out, it has a name under cloudfront.net.
  dnsZone:
    type: string
    optional: true
    description: The Route 53 zone that holds the domain. If left out, it is the last two parts of the domain.
  singlePage:
    { type: boolean, default: false, description: "Answers with index.html where there is no file, for an app that does its own routing." }
  cacheSeconds: { type: integer, default: 300, min: 0, description: For how many seconds browsers and CloudFront may keep a file. }
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

variables:
  hasDomain: ${$exists(inputs.domain)}
  hasSections: ${$count($filter(content.keys, function($key) { $contains($key, /\/index\.html$/) })) > 0}
  # S3 answers 403 for a missing file, because CloudFront may not list the bucket.
  missing: >-
    ${inputs.singlePage ? [{'error_code': 403, 'response_code': 200, 'response_page_path': '/index.html'}]
    : '404.html' in content.keys ? [{'error_code': 403, 'response_code': 404, 'response_page_path': '/404.html'}] : []}

resources:
  # The start of the real names. It is kept from the first deployment, so that a rename with an alias replaces nothing.
  name:
    type: core:Value
    properties:
      input: >-
        ${($words := $replace($lowercase(project & '-' & stack & '-' & component.name), /[^a-z0-9]+/, '-');
        $replace($substring($words, 0, 23), /-$/, '') & '-' & $substring($sha256(project & '/' & stack & '/' & component.address), 0, 8))}
    options: { ignoreChanges: [input] }

  # It holds only copies of the folder's files, and is not deleted while anything else is in it.
  bucket:
    type: aws:s3:Bucket
    properties: { blockPublicAccess: true, tags: '${inputs.tags}' }
    options: { holdsData: false }
  content:
    type: std:BucketFiles
    properties:
      bucket: ${bucket.name}
      folder: ${inputs.folder}
      mustHave: [index.html]
      cacheSeconds: ${inputs.cacheSeconds}
  policy:
    type: aws:s3:BucketPolicy
    properties:
      bucket: ${bucket.name}
      policy:
        Statement:
          - Sid: CloudFront
            Effect: Allow
            Principal: { Service: cloudfront.amazonaws.com }
            Action: s3:GetObject
            Resource: ${bucket.arn}/*
            Condition: { StringEquals: { aws:SourceArn: '${distribution.arn}' } }

  access:
    type: aws_cloudfront_origin_access_control
    properties:
      { name: '${name.output}', origin_access_control_origin_type: s3, signing_behavior: always, signing_protocol: sigv4 }

  # CloudFront itself finds index.html only at the top of the site.
  sections:
    type: aws_cloudfront_function
    when: ${hasSections}
    properties:
      name: ${name.output}
      runtime: cloudfront-js-2.0
      code: |
        function handler(event) {
          var request = event.request;
          if (request.uri.endsWith('/')) request.uri += 'index.html';
          else if (!/\.[^\/]*$|^\/\.well-known\//.test(request.uri)) request.uri += '/index.html';
          return request;
        }

  certificate:
    type: std:AwsCertificate
    when: ${hasDomain}
    properties: { domain: '${inputs.domain}', dnsZone: '${inputs.dnsZone ?? null}', region: us-east-1, tags: '${inputs.tags}' }

  distribution:
    type: aws_cloudfront_distribution
    properties:
      enabled: true
      comment: ${name.output}
      aliases: "${hasDomain ? [inputs.domain] : []}"
      default_root_object: index.html
      is_ipv6_enabled: true
      origin: [{ origin_id: bucket, domain_name: '${bucket.domainName}', origin_access_control_id: '${access.id}' }]
      default_cache_behavior:
        target_origin_id: bucket
        viewer_protocol_policy: redirect-to-https
        allowed_methods: [GET, HEAD]
        cached_methods: [GET, HEAD]
        compress: true
        cache_policy_id: 658327ea-f89d-4fab-a63d-7e88639e58f6 # AWS's CachingOptimized, which follows each file's max-age
        response_headers_policy_id: 67f7725c-6f97-4210-82d7-5512b31e9d03 # AWS's SecurityHeadersPolicy
        function_association: "${hasSections ? [{'event_type': 'viewer-request', 'function_arn': sections.arn}] : []}"
      custom_error_response: ${missing}
      restrictions: { geo_restriction: { restriction_type: none } }
      viewer_certificate: >-
        ${hasDomain ? {'acm_certificate_arn': certificate.arn, 'ssl_support_method': 'sni-only', 'minimum_protocol_version': 'TLSv1.2_2021'}
        : {'cloudfront_default_certificate': true}}
      tags: ${inputs.tags}

  records:
    type: aws_route53_record
    forEach: "${hasDomain ? ['A', 'AAAA'] : []}"
    properties:
      zone_id: ${certificate.zoneId}
      name: ${inputs.domain}
      type: ${each.key}
      alias: { name: '${distribution.domain_name}', zone_id: '${distribution.hosted_zone_id}', evaluate_target_health: false }

outputs:
  url: https://${inputs.domain ?? distribution.domain_name}
  bucket: ${bucket.name}
  distributionId: ${distribution.id}
