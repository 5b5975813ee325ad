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

@description('Creates an Azure OpenAI deployment and has Citewell use it. Changing this for an existing machine needs a rebuild.')
param llm bool = false

@description('The region of the Azure OpenAI account. It must offer the model with the SKU.')
param llmLocation string = location

@description('A chat model. Azure Government offers fewer.')
param llmModel string = 'gpt-5.6-luna'

@description('The version of that model.')
param llmModelVersion string = '2026-07-09'

@description('Where text is processed: in the data zone of the region, in the region, or anywhere.')
@allowed(['DataZoneStandard', 'Standard', 'GlobalStandard'])
param llmSku string = 'DataZoneStandard'

@description('The rate limit, in thousands of tokens a minute. A question takes about 4,000 tokens, so 100 is about 25 questions a minute.')
@minValue(1)
param llmCapacity int = 100

@description('The most sensitive label whose documents go to the model, or "unlabelled" for only those with no label.')
@minLength(1)
param llmCeiling string = 'unlabelled'

@description('The most tokens that Citewell spends in a day. The default is about 1,250 questions.')
@minValue(1)
param llmTokensPerDay int = 5000000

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

resource openAi 'Microsoft.CognitiveServices/accounts@2023-05-01' = if (llm) {
  name: name
  location: llmLocation
  kind: 'OpenAI'
  sku: { name: 'S0' }
  properties: {
    customSubDomainName: name
    disableLocalAuth: true
    // The machine calls it from its public address.
    publicNetworkAccess: 'Enabled'
  }
}

// Not named after the model, which would put the model in the machine's first-boot data.
resource llmDeployment 'Microsoft.CognitiveServices/accounts/deployments@2023-05-01' = if (llm) {
  parent: openAi
  name: 'citewell'
  sku: { name: llmSku, capacity: llmCapacity }
  properties: {
    model: { format: 'OpenAI', name: llmModel, version: llmModelVersion }
  }
}

// Cognitive Services OpenAI User.
var llmRoleId = '5e0bd9bd-7b93-4f28-af87-19fc36ad61bd'

resource llmRole 'Microsoft.Authorization/roleAssignments@2022-04-01' = if (llm) {
  scope: openAi
  name: guid(openAi.id, identity.id, llmRoleId)
  properties: {
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', llmRoleId)
    principalId: identity.properties.principalId
    principalType: 'ServicePrincipal'
  }
}

// Free text, escaped for a TOML string. string([text]) gives the JSON ["text"], whose escapes TOML shares,
// but it leaves DEL as it is, which TOML forbids.
var escaped = toObject(
  items({ name: name, hostName: hostName, llmCeiling: llmCeiling }),
  item => item.key,
  item => replace(substring(string([item.value]), 2, length(string([item.value])) - 4), '\u{7F}', '\\u007F')
)

var answers = format(
  loadTextContent('vm/answers.toml'),
  escaped.name,
  contains(['gcc-high', 'dod'], cloud) ? 'openai.azure.us' : 'openai.azure.com',
  llmDeployment.name,
  escaped.llmCeiling,
  llmTokensPerDay
)

var config = format(
  loadTextContent('vm/citewell.toml'),
  empty(hostName) ? host : escaped.hostName,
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
    { path: '/etc/citewell/citewell.toml', content: '${config}${llm ? answers : ''}' }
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
  // The machine waits for the role and, through `answers`, the model, so a refusal of either leaves none to rebuild.
  dependsOn: [llmRole]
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
