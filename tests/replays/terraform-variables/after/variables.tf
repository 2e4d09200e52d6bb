variable "vpc_cidr_block" {
  type    = string
  default = "10.40.0.0/16"
}

variable "team" {
  type    = string
  default = "payments"
}

variable "subnet_cidr_block" {
  type    = string
  default = "10.40.8.0/22"
}

variable "worker_ami" {
  type    = string
  default = "ami-07c1b39b7b3d2525d"
}

variable "worker_instance_type" {
  type    = string
  default = "t3.medium"
}

variable "queue_name" {
  type    = string
  default = "refund-requests"
}

variable "message_retention_seconds" {
  type    = number
  default = 86400
}
