provider "aws" {
  region = "eu-west-2"
}

variable "replicas" {
  type    = number
  default = 3
}

resource "aws_vpc" "core" {
  cidr_block = "10.40.0.0/16"
  tags = {
    Team = "payments"
  }
}

# Reachable only from inside the network
resource "aws_subnet" "private" {
  vpc_id     = aws_vpc.core.id
  cidr_block = "10.40.8.0/22"
}

resource "aws_instance" "worker" {
  count         = var.replicas
  ami           = "ami-07c1b39b7b3d2525d"
  instance_type = "t3.medium"
}

resource "aws_sqs_queue" "refunds" {
  name                      = "refund-requests"
  message_retention_seconds = 86400
}

output "queue_url" {
  value = aws_sqs_queue.refunds.url
}
