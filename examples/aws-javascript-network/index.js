const aws = require('@pulumi/aws');
const pulumi = require('@pulumi/pulumi');

const RANGE = '10.20.0.0/16';

/** A subnet with a route table of its own, and a parameter that holds its id. */
class Zone extends pulumi.ComponentResource {
  constructor(name, { vpcId, cidrBlock }, opts) {
    super('network:index:Zone', name, {}, opts);
    const inside = { parent: this };
    const subnet = new aws.ec2.Subnet(name, { vpcId, cidrBlock, availabilityZone: name }, inside);
    const routes = new aws.ec2.RouteTable(name, { vpcId }, inside);
    new aws.ec2.RouteTableAssociation(name, { subnetId: subnet.id, routeTableId: routes.id }, inside);
    new aws.ssm.Parameter(name, { type: 'String', value: subnet.id }, inside);
    this.subnetId = subnet.id;
    this.registerOutputs({ subnetId: subnet.id });
  }
}

module.exports = async () => {
  const vpc = new aws.ec2.Vpc('main', { cidrBlock: RANGE });
  const firewall = new aws.ec2.SecurityGroup('inside', { vpcId: vpc.id });
  for (const port of new pulumi.Config().requireObject('ports')) {
    const rule = { ipProtocol: 'tcp', fromPort: port, toPort: port, cidrIpv4: RANGE };
    new aws.vpc.SecurityGroupIngressRule(`port-${port}`, { securityGroupId: firewall.id, ...rule });
  }

  const { names } = await aws.getAvailabilityZones({ state: 'available' });
  const zones = names
    .slice(0, 3)
    .map((name, index) => new Zone(name, { vpcId: vpc.id, cidrBlock: `10.20.${index}.0/24` }));
  return { vpc: vpc.id, subnets: zones.map((zone) => zone.subnetId) };
};
