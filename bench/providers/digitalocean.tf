resource "digitalocean_droplet" "it" {
  name   = "shop"
  image  = "debian-12-x64"
  region = "ams3"
  size   = "s-1vcpu-1gb"
}

resource "digitalocean_domain" "it" {
  name = "orchard.example"
}

resource "digitalocean_record" "it" {
  domain = digitalocean_domain.it.name
  type   = "A"
  name   = "www"
  value  = "192.0.2.7"
}
