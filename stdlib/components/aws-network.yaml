description: A network on AWS (a VPC) with a public and a private subnet in each of several zones.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  range:
    default: 10.0.0.0/16
    pattern: '^(10\.\d+|172\.(1[6-9]|2\d|3[01])|192\.168)\.\d+\.0/(1[6-9]|2[0-4])$'
    message: Give a private range with a size from /16 to /24, such as 10.20.0.0/16.
    description: The network's addresses. Networks that you may connect later need different ranges.
  zones: { type: integer, default: 2, min: 2, max: 4, description: The number of availability zones to spread over. }
  internetAccess:
    default: shared
    allowed: [shared, per-zone, none]
    description: >-
      How the private subnets reach the internet: through one NAT gateway, through one in each zone, or not at all.
      AWS charges for each gateway by the hour.
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

variables:
  zoneNumbers: ${[1..inputs.zones]}
  natNumbers: "${inputs.internetAccess = 'none' ? [] : inputs.internetAccess = 'shared' ? [1] : zoneNumbers}"
  label: ${project}-${stack}-${component.name}
  named: "${$merge([{'Name': label}, inputs.tags])}"

lookups:
  available:
    type: aws_availability_zones
    properties:
      # This leaves out Local Zones, which lack most services.
      filter: [{ name: opt-in-status, values: [opt-in-not-required] }]

resources:
  vpc:
    type: aws_vpc
    properties:
      cidr_block: ${inputs.range}
      enable_dns_hostnames: true
      tags: ${named}

  # This takes away the rules that AWS gives to the default security group.
  defaultFirewall:
    type: aws_default_security_group
    properties: { vpc_id: '${vpc.id}', tags: '${named}' }

  # Each subnet is a sixteenth of the range, so that adding a zone moves none of the others.
  public:
    type: aws_subnet
    forEach: ${zoneNumbers}
    properties:
      vpc_id: ${vpc.id}
      cidr_block: ${$cidrSubnet(inputs.range, 4, each.value - 1)}
      availability_zone: ${available.names[$$.each.value - 1] ?? $error('this region has fewer zones than "zones" asks for')}
      tags: "${$merge([{'Name': label & '-public-' & each.key}, inputs.tags])}"
    options: { ignoreChanges: [availability_zone] }
  private:
    type: aws_subnet
    forEach: ${zoneNumbers}
    properties:
      vpc_id: ${vpc.id}
      cidr_block: ${$cidrSubnet(inputs.range, 4, each.value + 7)}
      availability_zone: ${public[each.key].availability_zone}
      tags: "${$merge([{'Name': label & '-private-' & each.key}, inputs.tags])}"

  gateway:
    type: aws_internet_gateway
    properties: { vpc_id: '${vpc.id}', tags: '${named}' }
  publicRoutes:
    type: aws_route_table
    properties: { vpc_id: '${vpc.id}', tags: '${named}' }
  publicInternet:
    type: aws_route
    properties: { route_table_id: '${publicRoutes.id}', destination_cidr_block: 0.0.0.0/0, gateway_id: '${gateway.id}' }
  publicRouting:
    type: aws_route_table_association
    forEach: ${zoneNumbers}
    properties: { route_table_id: '${publicRoutes.id}', subnet_id: '${public[each.key].id}' }
    options: { dependsOn: [publicInternet] }

  natAddress:
    type: aws_eip
    forEach: ${natNumbers}
    properties: { domain: vpc, tags: '${named}' }
    options: { dependsOn: [gateway] }
  nat:
    type: aws_nat_gateway
    forEach: ${natNumbers}
    properties:
      { allocation_id: '${natAddress[each.key].id}', subnet_id: '${publicRouting[each.key].subnet_id}', tags: '${named}' }
  privateRoutes:
    type: aws_route_table
    forEach: ${zoneNumbers}
    properties: { vpc_id: '${vpc.id}', tags: '${named}' }
  privateInternet:
    type: aws_route
    forEach: "${inputs.internetAccess = 'none' ? [] : zoneNumbers}"
    properties:
      route_table_id: ${privateRoutes[each.key].id}
      destination_cidr_block: 0.0.0.0/0
      nat_gateway_id: "${inputs.internetAccess = 'shared' ? nat['1'].id : nat[each.key].id}"
  privateRouting:
    type: aws_route_table_association
    forEach: ${zoneNumbers}
    properties: { route_table_id: '${privateRoutes[each.key].id}', subnet_id: '${private[each.key].id}' }
    options: { dependsOn: [privateInternet, endpoints] }

  # These are free, and keep the traffic to S3 and DynamoDB off the NAT gateway.
  endpoints:
    type: aws_vpc_endpoint
    forEach: [s3, dynamodb]
    properties:
      vpc_id: ${vpc.id}
      service_name: com.amazonaws.${vpc.region}.${each.key}
      route_table_ids: ${privateRoutes.*.id}
      tags: ${named}

outputs:
  id: ${vpc.id}
  range: ${inputs.range}
  # Read from the routing, so that what goes into a subnet waits until the subnet has its routes.
  publicSubnets: ${publicRouting.*.subnet_id}
  privateSubnets: ${privateRouting.*.subnet_id}
