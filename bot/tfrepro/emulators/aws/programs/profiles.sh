# shellcheck shell=bash
# Makes each argument a profile. A backend block cannot be overridden in part, as a provider's can.
mkdir -p ~/.aws || exit
for profile; do
  keys=$'aws_access_key_id = emulated\naws_secret_access_key = emulated'
  printf '[%s]\n%s\n' "$profile" "$keys" >>~/.aws/credentials
  printf '[profile %s]\n%s\n' "$profile" "$keys" >>~/.aws/config
done
