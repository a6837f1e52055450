description: A private network on Google Cloud, in which Cloud Run services reach their databases.

providers:
  google: { source: terraform:hashicorp/google, version: "~> 7.33" }

inputs:
  region: { type: string, optional: true, description: "The region, such as europe-west1. The default is the provider's location." }
  range:
    default: 10.0.0.0/16
    pattern: '^(10\.\d+|172\.(1[6-9]|2\d|3[01])|192\.168)\.0\.0/16$'
    message: Give a private range that ends in .0.0/16, such as 10.1.0.0/16.
    description: Its addresses. Choose it before the first deployment, since subnets that are in use cannot move.

resources:
  # Other things in the project may use an API, so it stays on after a destroy.
  apis:
    type: google_project_service
    forEach: [compute, servicenetworking, sqladmin]
    properties: { service: '${each.key}.googleapis.com', disable_on_destroy: false }

  network:
    type: google_compute_network
    properties: { auto_create_subnetworks: false }
    options: { dependsOn: [apis] }
  subnet:
    type: google_compute_subnetwork
    properties:
      network: ${network.id}
      region: ${inputs.region ?? null}
      ip_cidr_range: ${$cidrSubnet(inputs.range, 4, 0)}
      private_ip_google_access: true

  # Cloud SQL runs in a network of Google's, which takes these addresses and is peered with this one.
  databaseRange:
    type: google_compute_global_address
    properties:
      network: ${network.id}
      purpose: VPC_PEERING
      address_type: INTERNAL
      address: ${$substringBefore($cidrSubnet(inputs.range, 4, 1), '/')}
      prefix_length: 20
    options: { holdsData: false }
  peering:
    type: google_service_networking_connection
    properties:
      network: ${network.id}
      service: servicenetworking.googleapis.com
      reserved_peering_ranges: ['${databaseRange.name}']
      # Google refuses to delete it for days after the last database has gone. It ends with the network.
      deletion_policy: ABANDON
    options: { holdsData: false }

outputs:
  # Reading the peering makes a database wait for it. Google refuses one in a network that is not peered yet.
  id: ${(peering.id; network.id)}
  region: ${subnet.region}
  subnet: ${subnet.id}
