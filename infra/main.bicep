// Citewell on one virtual machine. docs/azure.md has the steps before and after this template.

@description('Names every resource. It is also the bot handle and the DNS label, so it must be globally unique. Lower-case letters, digits and hyphens, starting with a letter.')
@minLength(4)
@maxLength(40)
param name string

@description('The Microsoft 365 cloud of the tenant.')
@allowed(['public', 'gcc', 'gcc-high', 'dod'])
param cloud string

@description('The administrator\'s account on the machine.')
param adminUser string = 'azureuser'

@description('The OpenSSH public key of the administrator.')
param sshPublicKey string

@description('The only address or CIDR range that may connect with SSH.')
param sshSource string

@description('A host name of your own. Empty uses the name that Azure gives the public address.')
param hostName string = ''

@description('The region of everything but the bot resource, which is global.')
param location string = resourceGroup().location

@description('An x86-64 size with premium storage and a SCSI disk controller.')
param vmSize string = 'Standard_D2s_v5'

@description('Size of the disk that holds the database and the index, in GiB.')
@minValue(8)
param dataDiskSize int = 64

@description('Pricing tier of the bot resource.')
@allowed(['F0', 'S1'])
param botSku string = 'F0'

var host = empty(hostName) ? address.properties.dnsSettings.fqdn : hostName

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: name
  location: location
}

resource bot 'Microsoft.BotService/botServices@2022-09-15' = {
  name: name
  location: 'global'
  kind: 'azurebot'
  sku: { name: botSku }
  properties: {
    displayName: 'Citewell'
    endpoint: 'https://${host}/api/messages'
    msaAppType: 'UserAssignedMSI'
    msaAppId: identity.properties.clientId
    msaAppTenantId: identity.properties.tenantId
    msaAppMSIResourceId: identity.id
  }
}

resource teamsChannel 'Microsoft.BotService/botServices/channels@2022-09-15' = {
  parent: bot
  name: 'MsTeamsChannel'
  location: 'global'
  properties: {
    channelName: 'MsTeamsChannel'
    properties: {
      isEnabled: true
      // GCC shares commercial Azure with the public cloud, so its channel has to say which it is.
      deploymentEnvironment: cloud == 'gcc' ? 'GCCModerateDeployment' : null
    }
  }
}

// Port 80 serves only certificate challenges and the redirect to https.
var inbound = [
  { name: 'web', source: 'Internet', ports: ['80', '443'] }
  { name: 'ssh', source: sshSource, ports: ['22'] }
]

resource firewall 'Microsoft.Network/networkSecurityGroups@2023-11-01' = {
  name: name
  location: location
  properties: {
    securityRules: [
      for (rule, index) in inbound: {
        name: rule.name
        properties: {
          priority: 100 + index
          direction: 'Inbound'
          access: 'Allow'
          protocol: 'Tcp'
          sourceAddressPrefix: rule.source
          sourcePortRange: '*'
          destinationAddressPrefix: '*'
          destinationPortRanges: rule.ports
        }
      }
    ]
  }
}

resource network 'Microsoft.Network/virtualNetworks@2023-11-01' = {
  name: name
  location: location
  properties: {
    addressSpace: { addressPrefixes: ['10.78.0.0/24'] }
    subnets: [
      {
        name: 'citewell'
        properties: {
          addressPrefix: '10.78.0.0/27'
          networkSecurityGroup: { id: firewall.id }
        }
      }
    ]
  }
}

resource address 'Microsoft.Network/publicIPAddresses@2023-11-01' = {
  name: name
  location: location
  sku: { name: 'Standard' }
  properties: {
    publicIPAllocationMethod: 'Static'
    dnsSettings: { domainNameLabel: name }
  }
}

resource nic 'Microsoft.Network/networkInterfaces@2023-11-01' = {
  name: name
  location: location
  properties: {
    ipConfigurations: [
      {
        name: 'primary'
        properties: {
          subnet: { id: network.properties.subnets[0].id }
          publicIPAddress: { id: address.id }
        }
      }
    ]
  }
}

// A resource of its own, so that the inbox and the audit log outlive the machine.
resource dataDisk 'Microsoft.Compute/disks@2023-10-02' = {
  name: '${name}-data'
  location: location
  sku: { name: 'Premium_LRS' }
  properties: {
    creationData: { createOption: 'Empty' }
    diskSizeGB: dataDiskSize
    networkAccessPolicy: 'DenyAll'
    publicNetworkAccess: 'Disabled'
  }
}

var config = format(
  loadTextContent('vm/citewell.toml'),
  host,
  identity.properties.tenantId,
  identity.properties.clientId,
  cloud
)

var cloudInit = {
  package_update: true
  packages: ['caddy', 'tesseract-ocr']
  // `defer` waits until the packages are installed, so that our Caddyfile replaces the packaged one.
  write_files: [
    { path: '/etc/caddy/Caddyfile', content: loadTextContent('Caddyfile'), defer: true }
    {
      path: '/etc/systemd/system/caddy.service.d/citewell.conf'
      content: format(loadTextContent('vm/caddy.conf'), host)
    }
    { path: '/etc/systemd/system/citewell.service', content: loadTextContent('citewell.service') }
    { path: '/etc/citewell/citewell.toml', content: config }
    { path: '/etc/citewell/environment', content: '# Secrets, one NAME=value a line.\n', permissions: '0600' }
    { path: '/usr/local/sbin/citewell-admin', content: loadTextContent('vm/citewell-admin.sh'), permissions: '0755' }
    { path: '/usr/local/sbin/citewell-first-boot', content: loadTextContent('vm/first-boot.sh'), permissions: '0755' }
  ]
  runcmd: ['/usr/local/sbin/citewell-first-boot']
}

resource vm 'Microsoft.Compute/virtualMachines@2024-03-01' = {
  name: name
  location: location
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: { '${identity.id}': {} }
  }
  properties: {
    hardwareProfile: { vmSize: vmSize }
    securityProfile: {
      securityType: 'TrustedLaunch'
      uefiSettings: { secureBootEnabled: true, vTpmEnabled: true }
    }
    storageProfile: {
      // first-boot.sh finds the data disk by its SCSI LUN.
      diskControllerType: 'SCSI'
      imageReference: {
        publisher: 'Canonical'
        offer: 'ubuntu-24_04-lts'
        sku: 'server'
        version: 'latest'
      }
      osDisk: {
        createOption: 'FromImage'
        deleteOption: 'Delete'
        managedDisk: { storageAccountType: 'StandardSSD_LRS' }
      }
      dataDisks: [
        {
          lun: 0
          createOption: 'Attach'
          deleteOption: 'Detach'
          caching: 'None'
          managedDisk: { id: dataDisk.id }
        }
      ]
    }
    osProfile: {
      computerName: name
      adminUsername: adminUser
      // JSON is valid YAML, and needs no care over indenting the embedded files.
      customData: base64('#cloud-config\n${string(cloudInit)}')
      linuxConfiguration: {
        disablePasswordAuthentication: true
        ssh: {
          publicKeys: [{ path: '/home/${adminUser}/.ssh/authorized_keys', keyData: sshPublicKey }]
        }
      }
    }
    networkProfile: {
      networkInterfaces: [{ id: nic.id }]
    }
    diagnosticsProfile: {
      bootDiagnostics: { enabled: true }
    }
  }
}

@description('Where Teams and Copilot reach Citewell.')
output publicUrl string = 'https://${host}'

@description('The target of the CNAME record for a host name of your own.')
output azureHostName string = address.properties.dnsSettings.fqdn

@description('The destination for ssh and scp.')
output ssh string = '${adminUser}@${address.properties.dnsSettings.fqdn}'

@description('The id of the bot.')
output clientId string = identity.properties.clientId

@description('The argument of grant-graph-roles.sh.')
output principalId string = identity.properties.principalId
