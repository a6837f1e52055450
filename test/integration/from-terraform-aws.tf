variable "endpoint" {}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
  permit = { for name, action in { wide = "s3:*", narrow = "s3:GetObject" } : name => jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = action, Resource = "*" }]
  }) }
  grant = { for service in ["s3", "sqs"] : service => jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Deny", Action = "${service}:Delete*", Principal = "*", Resource = "arn:aws:${service}:::other" }]
  }) }
}

# Parents whose settings belong to other resources.

resource "aws_s3_bucket" "split" { bucket = "split-bucket" }
resource "aws_s3_bucket_versioning" "versions" {
  bucket = aws_s3_bucket.split.id
  versioning_configuration { status = "Enabled" }
}
resource "aws_s3_bucket_policy" "bucket_policy" {
  bucket = aws_s3_bucket.split.id
  policy = local.grant.s3
}
resource "aws_s3_bucket_cors_configuration" "cors" {
  bucket = "split-bucket"
  cors_rule {
    allowed_methods = ["GET"]
    allowed_origins = ["https://example.test"]
  }
  depends_on = [aws_s3_bucket.split]
}
resource "aws_s3_bucket_acl" "acl" {
  bucket = aws_s3_bucket.split.id
  acl    = "public-read"
}

resource "aws_iam_policy" "managed" {
  name   = "managed"
  policy = local.permit.narrow
}
resource "aws_iam_role" "split_role" {
  name               = "split"
  assume_role_policy = local.trust
}
resource "aws_iam_role_policy" "role_policy" {
  name   = "access"
  role   = aws_iam_role.split_role.id
  policy = local.permit.wide
}
resource "aws_iam_role_policy_attachment" "attached" {
  role       = aws_iam_role.split_role.name
  policy_arn = aws_iam_policy.managed.arn
}

resource "aws_vpc" "net" { cidr_block = "10.1.0.0/16" }
resource "aws_vpc_ipv4_cidr_block_association" "more" {
  vpc_id     = aws_vpc.net.id
  cidr_block = "10.2.0.0/16"
}
resource "aws_vpc_dhcp_options" "dhcp" {
  domain_name = "example.test"
  depends_on  = [aws_vpc.net]
}
resource "aws_vpc_dhcp_options_association" "dhcp_link" {
  vpc_id          = aws_vpc.net.id
  dhcp_options_id = aws_vpc_dhcp_options.dhcp.id
}
resource "aws_internet_gateway" "gateway" {}
resource "aws_internet_gateway_attachment" "gateway_link" {
  internet_gateway_id = aws_internet_gateway.gateway.id
  vpc_id              = aws_vpc.net.id
}
resource "aws_security_group" "split_group" {
  name   = "split"
  vpc_id = aws_vpc.net.id
}
resource "aws_vpc_security_group_egress_rule" "outbound" {
  security_group_id = aws_security_group.split_group.id
  ip_protocol       = "tcp"
  from_port         = 53
  to_port           = 53
  cidr_ipv4         = "10.0.0.0/8"
}
resource "aws_route_table" "split_routes" { vpc_id = aws_vpc.net.id }
resource "aws_route" "out" {
  route_table_id         = aws_route_table.split_routes.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway_attachment.gateway_link.internet_gateway_id
}

# The provider watches a new queue for 25 seconds. The policy waits for something quicker, by when the queue exists.
resource "aws_sqs_queue" "queue" { name = "queue" }
resource "aws_sqs_queue_policy" "queue_policy" {
  queue_url  = "${var.endpoint}/123456789012/queue"
  policy     = local.grant.sqs
  depends_on = [aws_vpc_ipv4_cidr_block_association.more]
}

# Parents with one setting of their own, and one that belongs to another resource.

resource "aws_security_group" "mixed_group" {
  name   = "mixed"
  vpc_id = aws_vpc.net.id
  egress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["10.0.0.0/8"]
  }
}
resource "aws_security_group_rule" "https" {
  security_group_id        = aws_security_group.mixed_group.id
  source_security_group_id = aws_security_group.inline_group.id
  type                     = "ingress"
  protocol                 = "tcp"
  from_port                = 443
  to_port                  = 443
}
resource "aws_iam_role" "mixed_role" {
  name               = "mixed"
  assume_role_policy = local.trust
  inline_policy {
    name   = "own"
    policy = local.permit.narrow
  }
}
resource "aws_iam_role_policy_attachment" "mixed_attached" {
  role       = aws_iam_role.mixed_role.name
  policy_arn = aws_iam_policy.managed.arn
}
resource "aws_iam_role" "listing_role" {
  name                = "listing"
  assume_role_policy  = local.trust
  managed_policy_arns = [aws_iam_policy.managed.arn]
}
resource "aws_iam_role_policy" "listing_policy" {
  name   = "access"
  role   = aws_iam_role.listing_role.id
  policy = local.permit.narrow
}
resource "aws_route_table" "mixed_routes" {
  vpc_id = aws_vpc.net.id
  route {
    cidr_block = "192.168.0.0/16"
    gateway_id = aws_internet_gateway_attachment.gateway_link.internet_gateway_id
  }
  lifecycle { ignore_changes = [route] }
}
resource "aws_route" "mixed_out" {
  route_table_id         = aws_route_table.mixed_routes.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway_attachment.gateway_link.internet_gateway_id
}
resource "aws_route53_zone" "zone" {
  name    = "example.test"
  comment = ""
  vpc { vpc_id = aws_vpc.net.id }
  lifecycle { ignore_changes = [vpc] }
}
resource "aws_vpc" "second" { cidr_block = "10.3.0.0/16" }
resource "aws_route53_zone_association" "zone_link" {
  zone_id = aws_route53_zone.zone.zone_id
  vpc_id  = aws_vpc.second.id
}

# Parents that hold their own settings.

resource "aws_s3_bucket" "inline" {
  bucket = "inline-bucket"
  versioning { enabled = true }
}
resource "aws_s3_object" "page" {
  bucket  = aws_s3_bucket.inline.id
  key     = "page"
  content = "text"
}
resource "aws_security_group" "inline_group" {
  name        = "inline"
  description = "Inline"
  vpc_id      = aws_vpc.net.id
  ingress {
    protocol    = "tcp"
    from_port   = 0
    to_port     = 22
    cidr_blocks = ["10.0.0.0/8"]
  }
}
resource "aws_route_table" "inline_routes" {
  vpc_id = aws_vpc.net.id
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway_attachment.gateway_link.internet_gateway_id
  }
}

resource "aws_route_table_association" "routed" {
  route_table_id = aws_route_table.inline_routes.id
  subnet_id      = aws_subnet.subnet.id
}

# Instances, and blanks that override a default.

resource "aws_subnet" "subnet" {
  vpc_id     = aws_vpc.net.id
  cidr_block = "10.1.1.0/24"
}
resource "aws_instance" "server" {
  ami                         = "ami-12c6146b"
  instance_type               = "t3.micro"
  subnet_id                   = aws_subnet.subnet.id
  source_dest_check           = false
  user_data                   = "#!/bin/sh\necho hello\n"
  root_block_device {
    volume_size           = 8
    delete_on_termination = false
  }
}
resource "aws_instance" "reachable" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.subnet.id
}
resource "aws_eip" "address" { instance = aws_instance.reachable.id }
resource "aws_network_interface" "card" { subnet_id = aws_subnet.subnet.id }
resource "aws_instance" "wired" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  primary_network_interface { network_interface_id = aws_network_interface.card.id }
}
resource "aws_launch_configuration" "launch" {
  name          = "launch"
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
  user_data     = "#!/bin/sh\necho launch\n"

  associate_public_ip_address = false
}
resource "aws_secretsmanager_secret" "key" {
  name                    = "key"
  recovery_window_in_days = 0
}
