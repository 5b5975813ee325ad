#!/usr/bin/env bash
# Grants Citewell's identity its application roles on Microsoft Graph and SharePoint. Safe to repeat; revokes nothing.
set -euo pipefail

usage() {
    cat <<'END'
usage: grant-graph-roles.sh [--cloud CLOUD] [--chosen-sites | --sharepoint] [--labels] [--purview] PRINCIPAL_ID

Grants User.Read.All and GroupMember.Read.All, and to a managed identity also
Channel.ReadBasic.All and ChannelMember.Read.All. First sign in with `az login` as an
administrator who may consent to Microsoft Graph application permissions.

  PRINCIPAL_ID   object id of the managed identity or enterprise application
  --cloud CLOUD  public (default), gcc, gcc-high or dod
  --chosen-sites also Sites.Selected, on Graph and on SharePoint's own API. This is the one to use for
                 SharePoint sources: `citewell doctor` then prints the request that grants each site
  --sharepoint   also Sites.Read.All on both, which covers every site
  --labels       also SensitivityLabel.Read, for catalog = "graph"
  --purview      also ProtectionScopes.Compute.User, Content.Process.User and ContentActivity.Write,
                 for enabled = true under [purview]
END
}

refuse() {
    echo "error: $1" >&2
    usage >&2
    exit 2
}

cloud=public
principal=
sites_role=
roles=(User.Read.All GroupMember.Read.All)
while (($#)); do
    case $1 in
        --cloud)
            (($# > 1)) || refuse "--cloud needs a value"
            cloud=$2
            shift
            ;;
        --chosen-sites) sites_role=Sites.Selected ;;
        --sharepoint) sites_role=Sites.Read.All ;;
        --labels) roles+=(SensitivityLabel.Read) ;;
        --purview) roles+=(ProtectionScopes.Compute.User Content.Process.User ContentActivity.Write) ;;
        -h | --help)
            usage
            exit
            ;;
        -*) refuse "unknown option $1" ;;
        *)
            [[ -z $principal ]] || refuse "give only one PRINCIPAL_ID"
            principal=$1
            ;;
    esac
    shift
done

[[ $principal =~ ^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$ ]] || refuse "PRINCIPAL_ID must be a GUID"

case $cloud in
    public | gcc) graph=https://graph.microsoft.com ;;
    gcc-high) graph=https://graph.microsoft.us ;;
    dod) graph=https://dod-graph.microsoft.us ;;
    *) refuse "unknown cloud $cloud" ;;
esac

# request METHOD PATH [AZ_OPTION...]. Under WSL, az may end its lines with CR LF.
request() {
    az rest --method "$1" --resource "$graph" --url "$graph/v1.0/servicePrincipals$2" \
        --output tsv "${@:3}" | tr -d '\r'
}

# grant API_NAME API_APP_ID ROLE...
grant() {
    local api=$1 app="(appId='$2')" resource held role id
    resource=$(request get "$app" --query id)
    held=$(request get "/$principal/appRoleAssignments" --query "value[?resourceId=='$resource'].appRoleId")

    echo "Roles of $name on $api:"
    for role in "${@:3}"; do
        id=$(request get "$app" --query "appRoles[?value=='$role'].id")
        if [[ -z $id ]]; then
            echo "error: $api offers no application role $role in this tenant" >&2
            exit 1
        elif [[ $held == *"$id"* ]]; then
            echo "  $role: already granted"
        else
            request post "/$resource/appRoleAssignedTo" --headers Content-Type=application/json \
                --body "{\"principalId\": \"$principal\", \"resourceId\": \"$resource\", \"appRoleId\": \"$id\"}" >/dev/null
            echo "  $role: granted"
        fi
    done
}

name=$(request get "/$principal" --query displayName)
kind=$(request get "/$principal" --query servicePrincipalType)

# Teams gives its per-team (resource-specific) permissions only to an app registration.
if [[ $kind == ManagedIdentity ]]; then
    roles+=(Channel.ReadBasic.All ChannelMember.Read.All)
fi

[[ -z $sites_role ]] || roles+=("$sites_role")
grant "Microsoft Graph" 00000003-0000-0000-c000-000000000000 "${roles[@]}"

# Site groups are read from SharePoint itself, where Graph's role of the same name doesn't count.
if [[ -n $sites_role ]]; then
    grant SharePoint 00000003-0000-0ff1-ce00-000000000000 "$sites_role"
fi
