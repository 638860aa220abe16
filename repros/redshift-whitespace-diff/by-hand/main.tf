provider "aws" {
  region = "eu-west-1"
}

resource "aws_redshift_parameter_group" "warehouse" {
  name   = "warehouse"
  family = "redshift-1.0"
}
