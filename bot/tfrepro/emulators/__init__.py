"""Servers that run beside Terraform in the sandbox, in place of a cloud or a cluster."""
