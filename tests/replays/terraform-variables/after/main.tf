provider "aws" {
  region = "eu-west-2"
}

variable "replicas" {
  type    = number
  default = 3
}

resource "aws_vpc" "core" {
  cidr_block = var.vpc_cidr_block
  tags = {
    Team = var.team
  }
}

# Reachable only from inside the network
resource "aws_subnet" "private" {
  vpc_id     = aws_vpc.core.id
  cidr_block = var.subnet_cidr_block
}

resource "aws_instance" "worker" {
  count         = var.replicas
  ami           = var.worker_ami
  instance_type = var.worker_instance_type
}

resource "aws_sqs_queue" "refunds" {
  name                      = var.queue_name
  message_retention_seconds = var.message_retention_seconds
}

output "queue_url" {
  value = aws_sqs_queue.refunds.url
}
