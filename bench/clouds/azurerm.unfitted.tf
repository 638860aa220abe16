provider "azurerm" {
  features {}
}

resource "azurerm_route_table" "it" {
  name                = "out"
  location            = "westeurope"
  resource_group_name = "shop"
}

resource "azurerm_nat_gateway" "it" {
  name                = "out"
  location            = "westeurope"
  resource_group_name = "shop"
}

resource "azurerm_lb" "it" {
  name                = "front"
  location            = "westeurope"
  resource_group_name = "shop"
}

resource "azurerm_private_dns_zone" "it" {
  name                = "shop.internal"
  resource_group_name = "shop"
}

resource "azurerm_dns_zone" "it" {
  name                = "example.com"
  resource_group_name = "shop"
}

resource "azurerm_managed_disk" "it" {
  name                 = "data"
  location             = "westeurope"
  resource_group_name  = "shop"
  storage_account_type = "Standard_LRS"
  create_option        = "Empty"
  disk_size_gb         = 10
}

resource "azurerm_availability_set" "it" {
  name                = "web"
  location            = "westeurope"
  resource_group_name = "shop"
}

resource "azurerm_application_insights" "it" {
  name                = "web"
  location            = "westeurope"
  resource_group_name = "shop"
  application_type    = "web"
}

resource "azurerm_monitor_action_group" "it" {
  name                = "ops"
  resource_group_name = "shop"
  short_name          = "ops"
}

# The store makes this one panic. With a process of its own, it takes no others with it.
provider "azurerm" {
  alias = "apart"
  features {}
}

resource "azurerm_eventhub_namespace" "it" {
  provider            = azurerm.apart
  name                = "shop-events"
  location            = "westeurope"
  resource_group_name = "shop"
  sku                 = "Standard"
}

resource "azurerm_servicebus_namespace" "it" {
  name                = "shop-bus"
  location            = "westeurope"
  resource_group_name = "shop"
  sku                 = "Standard"
}

resource "azurerm_mssql_server" "it" {
  name                         = "shop-sql"
  location                     = "westeurope"
  resource_group_name          = "shop"
  version                      = "12.0"
  administrator_login          = "ops"
  administrator_login_password = "Not-a-real-1!"
}

resource "azurerm_postgresql_flexible_server" "it" {
  name                   = "shop-pg"
  location               = "westeurope"
  resource_group_name    = "shop"
  version                = "15"
  sku_name               = "B_Standard_B1ms"
  administrator_login    = "ops"
  administrator_password = "Not-a-real-1!"
}

resource "azurerm_redis_cache" "it" {
  name                = "shop-cache"
  location            = "westeurope"
  resource_group_name = "shop"
  capacity            = 1
  family              = "C"
  sku_name            = "Basic"
}

resource "azurerm_data_factory" "it" {
  name                = "shop-factory"
  location            = "westeurope"
  resource_group_name = "shop"
}
