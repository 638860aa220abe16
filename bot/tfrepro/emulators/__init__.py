"""Servers that run beside Terraform in the sandbox, in place of a cloud or a cluster.

Each has a folder with a `DECLARATION`, and is named in `choice`. `proxy` serves several of them.
"""
