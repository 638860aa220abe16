resource "cloudflare_zone" "it" {
  zone = "orchard.example"
}

resource "cloudflare_record" "it" {
  zone_id = cloudflare_zone.it.id
  name    = "www"
  type    = "A"
  value   = "192.0.2.7"
}

resource "cloudflare_page_rule" "it" {
  zone_id = cloudflare_zone.it.id
  target  = "orchard.example/shop/*"

  actions {
    ssl = "full"
  }
}
