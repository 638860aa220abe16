provider "azurerm" {
  features {}
}

data "azurerm_client_config" "me" {}

resource "azurerm_resource_group" "it" {
  name     = "shop"
  location = "westeurope"
}

resource "azurerm_virtual_network" "it" {
  name                = "shop"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_subnet" "it" {
  name                 = "web"
  resource_group_name  = azurerm_resource_group.it.name
  virtual_network_name = azurerm_virtual_network.it.name
  address_prefixes     = ["10.0.1.0/24"]
}

resource "azurerm_network_security_group" "it" {
  name                = "web"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
}

resource "azurerm_network_security_rule" "it" {
  name                        = "https"
  resource_group_name         = azurerm_resource_group.it.name
  network_security_group_name = azurerm_network_security_group.it.name
  priority                    = 100
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  source_port_range           = "*"
  destination_port_range      = "443"
  source_address_prefix       = "*"
  destination_address_prefix  = "*"
}

resource "azurerm_subnet_network_security_group_association" "it" {
  subnet_id                 = azurerm_subnet.it.id
  network_security_group_id = azurerm_network_security_group.it.id
}

resource "azurerm_public_ip" "it" {
  name                = "front"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  allocation_method   = "Static"
}

resource "azurerm_network_interface" "it" {
  name                = "web"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  ip_configuration {
    name                          = "inside"
    subnet_id                     = azurerm_subnet.it.id
    private_ip_address_allocation = "Dynamic"
  }
}

resource "azurerm_linux_virtual_machine" "it" {
  name                            = "web"
  location                        = azurerm_resource_group.it.location
  resource_group_name             = azurerm_resource_group.it.name
  size                            = "Standard_B1s"
  admin_username                  = "ops"
  admin_password                  = "Not-a-real-1!"
  disable_password_authentication = false
  network_interface_ids           = [azurerm_network_interface.it.id]
  os_disk {
    caching              = "ReadWrite"
    storage_account_type = "Standard_LRS"
  }
  source_image_reference {
    publisher = "Debian"
    offer     = "debian-12"
    sku       = "12"
    version   = "latest"
  }
}

resource "azurerm_storage_account" "it" {
  name                     = "shopuploads"
  location                 = azurerm_resource_group.it.location
  resource_group_name      = azurerm_resource_group.it.name
  account_tier             = "Standard"
  account_replication_type = "LRS"
}

resource "azurerm_storage_container" "it" {
  name                 = "images"
  storage_account_name = azurerm_storage_account.it.name
}

resource "azurerm_key_vault" "it" {
  name                = "shop"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  sku_name            = "standard"
  tenant_id           = data.azurerm_client_config.me.tenant_id
}

resource "azurerm_key_vault_secret" "it" {
  name         = "password"
  value        = "not-a-real-one"
  key_vault_id = azurerm_key_vault.it.id
}

resource "azurerm_user_assigned_identity" "it" {
  name                = "worker"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
}

resource "azurerm_role_assignment" "it" {
  scope                = azurerm_resource_group.it.id
  role_definition_name = "Reader"
  principal_id         = data.azurerm_client_config.me.object_id
}

resource "azurerm_log_analytics_workspace" "it" {
  name                = "logs"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
}

resource "azurerm_container_registry" "it" {
  name                = "shopimages"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  sku                 = "Basic"
}

resource "azurerm_kubernetes_cluster" "it" {
  name                = "shop"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  dns_prefix          = "shop"
  default_node_pool {
    name       = "default"
    node_count = 1
    vm_size    = "Standard_D2_v2"
  }
  identity {
    type = "SystemAssigned"
  }
}

resource "azurerm_private_endpoint" "it" {
  name                = "uploads"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  subnet_id           = azurerm_subnet.it.id
  private_service_connection {
    name                           = "uploads"
    is_manual_connection           = false
    private_connection_resource_id = azurerm_storage_account.it.id
    subresource_names              = ["blob"]
  }
}

resource "azurerm_linux_web_app" "it" {
  name                = "shop"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  service_plan_id     = azurerm_service_plan.support.id
  site_config {}
}

resource "azurerm_service_plan" "support" {
  name                = "shop"
  location            = azurerm_resource_group.it.location
  resource_group_name = azurerm_resource_group.it.name
  os_type             = "Linux"
  sku_name            = "B1"
}
