resource "grafana_folder" "it" {
  title = "Orchard"
}

resource "grafana_dashboard" "it" {
  folder      = grafana_folder.it.uid
  config_json = jsonencode({ title = "Harvest", uid = "harvest" })
}

resource "grafana_data_source" "it" {
  name = "metrics"
  type = "prometheus"
  url  = "https://metrics.orchard.example"
}
