//! Graph: the directory, teams and the label catalogue.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{
    Call, World,
    teams::{Kind, number},
};
use crate::sample::{
    CONTROLLER, FINANCE_GROUP, GUEST, LEAVER, Person, TENANT, UNTYPED_GUEST, UNTYPED_MEMBER, catalog, is_in_finance,
    object_id,
};

/// From an object id, or a name such as `3@example.com`.
fn person(name: &str) -> Option<Person> {
    let by_id = name
        .parse::<Uuid>()
        .ok()
        .filter(|id| *id == object_id(id.as_u128() as Person))
        .map(|id| id.as_u128() as Person);
    by_id.or_else(|| name.strip_suffix("@example.com")?.parse().ok())
}

fn account(person: Person) -> Value {
    let is_guest = [GUEST, UNTYPED_GUEST].contains(&person);
    let kind =
        Some(if is_guest { "Guest" } else { "Member" }).filter(|_| ![UNTYPED_MEMBER, UNTYPED_GUEST].contains(&person));
    let name = format!("{person}{}@example.com", if is_guest { "#EXT#" } else { "" });
    json!({ "id": object_id(person), "displayName": format!("Person {person}"), "accountEnabled": person != LEAVER, "userType": kind, "userPrincipalName": name })
}

pub fn answer(world: &mut World, call: &Call, names: &[&str]) -> (u16, Value) {
    let room = |id: &str| world.teams.rooms.get(&(id.parse::<Uuid>().ok()?.as_u128() as u32));
    let by_id = |id: &str| world.teams.rooms.get(&number(id));
    let found = match names {
        ["$batch"] => return batch(world, call),
        ["users" | "groups"] if call.parameters.get("$filter").is_some_and(|filter| filter.starts_with("displayName eq")) => {
            let name = call.parameters["$filter"].split('\'').nth(1).unwrap().to_lowercase();
            let ids = match (names[0], name.as_str()) {
                ("groups", "finance") => vec![FINANCE_GROUP],
                ("users", "person, one") => vec![object_id(1)],
                ("users", "namesake") => vec![object_id(1), object_id(2)],
                ("users", _) => Vec::from_iter(name.strip_prefix("person ").and_then(|number| number.parse().ok()).map(object_id)),
                _ => vec![],
            };
            Some(json!({ "value": ids.iter().map(|id| json!({ "id": id })).collect::<Vec<_>>() }))
        }
        ["users"] => {
            let filter = call.parameters.get("$filter").map_or("", String::as_str);
            let listed: Vec<_> = filter.split('\'').filter_map(person).map(account).collect();
            if listed.len() > 15 {
                return (400, json!({ "error": { "code": "Request_UnsupportedQuery" } }));
            }
            Some(json!({ "value": listed }))
        }
        ["users", name] => person(name).map(account),
        ["groups", id, "transitiveMembers"] if *id == FINANCE_GROUP.to_string() => {
            let members = (0..10_000).filter(|person| is_in_finance(*person));
            Some(json!({ "value": members.map(|person| json!({ "id": object_id(person) })).collect::<Vec<_>>() }))
        }
        ["users", name, "getMemberGroups"] => person(name).map(|person| {
            let others = world.memberships.iter().filter(|(member, _)| *member == person).map(|(_, group)| *group);
            json!({ "value": others.chain(is_in_finance(person).then_some(FINANCE_GROUP)).collect::<Vec<_>>() })
        }),
        ["groups", _, "owners"] => Some(json!({ "value": [{ "id": object_id(CONTROLLER) }] })),
        ["groups", id] if *id == FINANCE_GROUP.to_string() => Some(json!({ "displayName": "Finance" })),
        ["groups", id] => room(id).map(|room| json!({ "visibility": if room.kind == Kind::PublicChannel { "Public" } else { "Private" } })),
        ["teams", _, "channels", id] => by_id(id).map(|room| json!({ "displayName": id.replace("19:", "Channel "), "membershipType": if room.kind == Kind::SharedChannel { "shared" } else { "standard" } })),
        ["teams", _, "channels", id, "allMembers" | "members"] | ["chats", id, "members"] => by_id(id).map(|room| {
            let membership = |&person: &Person| json!({ "id": "membership", "userId": object_id(person), "tenantId": TENANT });
            json!({ "value": room.members.iter().chain(&room.indirect).map(membership).collect::<Vec<_>>() })
        }),
        ["users", name, "dataSecurityAndGovernance", call_name @ ..] => {
            return world.purview.answer(call, person(name), call_name);
        }
        ["security", _, "sensitivityLabels"] => Some(json!({ "value": catalog() })),
        _ => return world.sharepoint.answer(&world.url, call, names),
    };
    found.map_or(
        (404, json!({ "error": { "code": "Request_ResourceNotFound" } })),
        |body| (200, body),
    )
}

fn batch(world: &mut World, call: &Call) -> (u16, Value) {
    let requests = call.body["requests"].as_array().unwrap();
    if requests.len() > 20 {
        return (400, json!({ "error": { "code": "BadRequest" } }));
    }
    let reply = |request: &Value| {
        let address = request["url"].as_str().unwrap().parse().unwrap();
        let part = Call::new(call.method.clone(), &address, call.headers.clone(), b"");
        world.batched += 1;
        let (status, body) = answer(world, &part, &part.path.split('/').skip(1).collect::<Vec<_>>());
        json!({ "id": request["id"], "status": status, "body": body })
    };
    // Graph answers in any order.
    (
        200,
        json!({ "responses": requests.iter().rev().map(reply).collect::<Vec<_>>() }),
    )
}
