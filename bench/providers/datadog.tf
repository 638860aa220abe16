resource "datadog_monitor" "it" {
  name    = "Load"
  type    = "metric alert"
  message = "The load is high."
  query   = "avg(last_5m):avg:system.load.1{*} > 4"
}

resource "datadog_dashboard" "it" {
  title       = "Orchard"
  layout_type = "ordered"

  widget {
    note_definition {
      content = "Apples"
    }
  }
}

resource "datadog_synthetics_test" "it" {
  name       = "Shop"
  type       = "api"
  status     = "live"
  locations  = ["aws:eu-central-1"]
  tags       = []
  request    = { method = "GET", url = "https://orchard.example" }
  assertions = [{ type = "statusCode", operator = "is", target = "200" }]
  options    = { tick_every = 900 }
}
