name: certificates
description: A private certificate authority, an intermediate one, and a certificate for each host

config:
  hosts: { type: list, items: string, default: [api.example.test, www.example.test] }
  days: { type: integer, default: 90, description: How long a host's certificate is valid }
  renewDays: { type: integer, default: 14, description: How many days before its end a certificate is renewed }

providers:
  tls:
    source: terraform:hashicorp/tls
    version: ~> 4.3

resources:
  authority-keys:
    type: tls_private_key
    forEach: [root, intermediate]
    properties: { algorithm: ECDSA, ecdsa_curve: P384 }

  root:
    type: tls_self_signed_cert
    properties:
      private_key_pem: ${authority-keys.root.private_key_pem}
      subject: { common_name: Example Root }
      is_ca_certificate: true
      validity_period_hours: ${10 * 365 * 24}
      allowed_uses: [cert_signing, crl_signing]

  intermediate-request:
    type: tls_cert_request
    properties:
      private_key_pem: ${authority-keys.intermediate.private_key_pem}
      subject: { common_name: Example Intermediate }

  intermediate:
    type: tls_locally_signed_cert
    properties:
      cert_request_pem: ${intermediate-request.cert_request_pem}
      ca_private_key_pem: ${authority-keys.root.private_key_pem}
      ca_cert_pem: ${root.cert_pem}
      is_ca_certificate: true
      validity_period_hours: ${3 * 365 * 24}
      allowed_uses: [cert_signing, crl_signing]

  keys:
    type: tls_private_key
    forEach: ${config.hosts}
    properties: { algorithm: ECDSA, ecdsa_curve: P256 }

  requests:
    type: tls_cert_request
    forEach: ${keys}
    properties:
      private_key_pem: ${each.value.private_key_pem}
      subject: { common_name: '${each.key}' }
      dns_names: ['${each.key}']

  certificates:
    type: tls_locally_signed_cert
    forEach: ${requests}
    properties:
      cert_request_pem: ${each.value.cert_request_pem}
      ca_private_key_pem: ${authority-keys.intermediate.private_key_pem}
      ca_cert_pem: ${intermediate.cert_pem}
      validity_period_hours: ${config.days * 24}
      early_renewal_hours: ${config.renewDays * 24}
      allowed_uses: [digital_signature, server_auth]

  chains:
    type: local:File
    forEach: ${certificates}
    properties:
      path: out/${each.key}.pem
      content: ${each.value.cert_pem}${intermediate.cert_pem}

outputs:
  root: ${root.cert_pem}
  keys: ${keys.*.private_key_pem}
