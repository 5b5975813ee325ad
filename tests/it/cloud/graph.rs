//! Graph: the directory, teams and the label catalogue.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Call, World, teams::Kind};
use crate::sample::{CONTROLLER, FINANCE_GROUP, GUEST, LEAVER, Person, catalog, is_in_finance, object_id};

/// From an object id, or a name such as `3@example.com`.
fn person(name: &str) -> Option<Person> {
    let by_id = name
        .parse::<Uuid>()
        .ok()
        .filter(|id| *id == object_id(id.as_u128() as Person))
        .map(|id| id.as_u128() as Person);
    by_id.or_else(|| name.strip_suffix("@example.com")?.parse().ok())
}

pub fn answer(world: &mut World, call: &Call, names: &[&str]) -> (u16, Value) {
    let room = |id: &str| world.teams.rooms.get(&(id.parse::<Uuid>().ok()?.as_u128() as u32));
    let found = match names {
        ["$batch"] => return batch(world, call),
        ["users", name] => person(name).map(|person| {
            json!({ "id": object_id(person), "accountEnabled": person != LEAVER, "userType": if person == GUEST { "Guest" } else { "Member" } })
        }),
        ["users", name, "getMemberGroups"] => person(name).map(|person| json!({ "value": is_in_finance(person).then_some(FINANCE_GROUP).as_slice() })),
        ["groups", _, "owners"] => Some(json!({ "value": [{ "id": object_id(CONTROLLER) }] })),
        ["groups", id] if *id == FINANCE_GROUP.to_string() => Some(json!({ "displayName": "Finance" })),
        ["groups", id] => room(id).map(|room| json!({ "visibility": if room.kind == Kind::PublicChannel { "Public" } else { "Private" } })),
        ["teams", id, "channels", _] => room(id).map(|room| json!({ "membershipType": if room.kind == Kind::SharedChannel { "shared" } else { "standard" } })),
        ["teams", id, "channels", _, "allMembers"] => room(id).map(|room| {
            json!({ "value": room.members.iter().chain(&room.indirect).map(|&person| json!({ "userId": object_id(person) })).collect::<Vec<_>>() })
        }),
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
        let path = request["url"].as_str().unwrap().split('?').next().unwrap();
        let (status, body) = answer(world, call, &path.split('/').skip(1).collect::<Vec<_>>());
        json!({ "id": request["id"], "status": status, "body": body })
    };
    // Graph answers in any order.
    (
        200,
        json!({ "responses": requests.iter().rev().map(reply).collect::<Vec<_>>() }),
    )
}
