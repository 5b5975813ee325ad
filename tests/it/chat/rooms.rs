//! Who may see what in group chats and channels. The fake cloud itself fails any test in which something leaks.

use itertools::Itertools;

use crate::{
    cloud::{Call, Mishap, teams::Kind},
    sample::*,
    stage::{PERSONAL, Stage, only},
};

/// The room gets the neutral notice, and the asker the answer.
async fn assert_answered_privately(stage: &Stage, asker: Person, room: u32, document: Document) {
    let (notice, answer) = stage
        .ask(asker, room, document.question)
        .await
        .into_iter()
        .collect_tuple()
        .unwrap();
    assert!(
        !notice.is_private
            && notice.text().contains("message me directly")
            && notice.activity.get("entities").is_none(),
        "{notice:?}"
    );
    assert!(
        answer.is_private && answer.shows(document) && answer.viewers == [asker],
        "{answer:?}"
    );
}

#[tokio::test]
async fn one_person_who_may_not_read_it_makes_the_answer_private() {
    let stage = Stage::serving().await;
    assert!(
        only(
            stage
                .ask(
                    ACCOUNTANT,
                    stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]),
                    FORECAST.question
                )
                .await
        )
        .shows(FORECAST)
    );
    for (other, document) in [
        (ENGINEER, FORECAST),
        (LEAVER, FORECAST),
        (GUEST, TRAVEL),
        (ANONYMOUS, TRAVEL),
        (CONTROLLER, MERGER),
    ] {
        assert_answered_privately(
            &stage,
            ACCOUNTANT,
            stage.room(Kind::Chat, &[ACCOUNTANT, other]),
            document,
        )
        .await;
    }
}

#[tokio::test]
async fn a_room_gets_the_same_reply_whoever_asks() {
    let stage = Stage::serving().await;
    for document in DOCUMENTS {
        let mut replies = Vec::new();
        for asker in [ACCOUNTANT, ENGINEER, GUEST] {
            let posts = stage
                .ask(
                    asker,
                    stage.room(Kind::Channel, &[ACCOUNTANT, ENGINEER, GUEST]),
                    document.question,
                )
                .await;
            let post = only(posts.into_iter().filter(|post| !post.is_private).collect());
            replies.push((post.activity["text"].clone(), post.activity["entities"].clone()));
        }
        assert!(replies.iter().all_equal(), "{replies:?}");
    }
}

#[tokio::test]
async fn public_teams_and_shared_channels_have_a_wider_audience_than_their_roster() {
    let stage = Stage::serving().await;
    let public = stage.room(Kind::PublicChannel, &[ACCOUNTANT, CONTROLLER]);
    assert!(only(stage.ask(ACCOUNTANT, public, TRAVEL.question).await).shows(TRAVEL));
    assert_answered_privately(&stage, ACCOUNTANT, public, FORECAST).await;
    let shared = stage.room(Kind::SharedChannel, &[ACCOUNTANT, CONTROLLER]);
    stage.world().teams.rooms.get_mut(&shared).unwrap().indirect.push(GUEST);
    assert_answered_privately(&stage, ACCOUNTANT, shared, TRAVEL).await;
}

#[tokio::test]
async fn a_room_of_two_thousand_is_read_to_its_last_page_in_a_few_hundred_calls() {
    let stage = Stage::serving().await;
    let members = (100..2099).chain([GUEST]).collect_vec();
    assert_answered_privately(&stage, 100, stage.room(Kind::Channel, &members), TRAVEL).await;
    assert!(stage.world().calls.len() < 250);
}

#[tokio::test]
async fn a_roster_that_fails_or_lacks_the_asker_admits_only_what_anyone_may_read() {
    let stage = Stage::serving().await;
    assert_answered_privately(&stage, ENGINEER, stage.room(Kind::Chat, &[ACCOUNTANT]), TRAVEL).await;
    stage.world().fail(
        usize::MAX,
        |call| call.path.ends_with("pagedmembers"),
        Mishap::Status(403),
    );
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]);
    assert_answered_privately(&stage, ENGINEER, room, TRAVEL).await;
    assert!(only(stage.ask(ENGINEER, room, WIFI.question).await).shows(WIFI));
}

#[tokio::test]
async fn a_directory_outage_is_told_as_an_outage() {
    let stage = Stage::serving().await;
    stage.world().fail(usize::MAX, Call::is_graph, Mishap::Status(503));
    assert!(
        only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await)
            .text()
            .contains("unavailable")
    );
}

#[tokio::test]
async fn a_membership_event_voids_the_cached_roster() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Channel, &[ACCOUNTANT, CONTROLLER]);
    assert!(only(stage.ask(ACCOUNTANT, room, FORECAST.question).await).shows(FORECAST));
    stage.join(ENGINEER, room).await;
    assert_answered_privately(&stage, ACCOUNTANT, room, FORECAST).await;
}

#[tokio::test]
async fn a_closed_chat_leads_to_a_targeted_message_and_never_to_the_room() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]);
    stage.world().fail(
        usize::MAX,
        |call| call.path.ends_with("/conversations"),
        Mishap::Status(403),
    );
    assert_answered_privately(&stage, ACCOUNTANT, room, FORECAST).await;
    stage.world().fail(
        usize::MAX,
        |call| call.parameters.contains_key("isTargetedActivity"),
        Mishap::Status(403),
    );
    assert!(!only(stage.ask(ACCOUNTANT, room, FORECAST.question).await).shows(FORECAST));
}

#[tokio::test]
async fn a_targeted_question_leaves_nothing_in_the_room_not_even_its_subject() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]);
    let mut question = stage.activity(ACCOUNTANT, room, TRAVEL.question);
    question["recipient"]["isTargeted"] = true.into();
    let post = only(stage.send(&question).await);
    assert!(post.is_private && post.shows(TRAVEL));
    assert!(!only(stage.ask(ACCOUNTANT, room, "What about it?").await).shows(TRAVEL));
}

#[tokio::test]
async fn an_account_with_no_type_is_a_member_unless_its_name_is_a_guests() {
    let stage = Stage::serving().await;
    assert!(only(stage.ask(UNTYPED_MEMBER, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
    assert!(!only(stage.ask(UNTYPED_GUEST, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
}

#[tokio::test]
async fn a_room_of_five_thousand_costs_few_requests_and_still_goes_by_each_persons_groups() {
    let stage = Stage::serving().await;
    let members: Vec<Person> = (100..5100).chain([ACCOUNTANT]).collect();
    let room = stage.room(Kind::Channel, &members);
    let posts = stage.ask(ACCOUNTANT, room, TRAVEL.question).await;
    assert!(only(posts).shows(TRAVEL));
    let posts = stage.ask(ACCOUNTANT, room, FORECAST.question).await;
    assert!(!posts[0].shows(FORECAST) && posts[1].shows(FORECAST));
    assert!(stage.world().batched < 400);
}

#[tokio::test]
async fn a_throttled_private_answer_waits_apart_from_its_room() {
    let stage = Stage::serving().await;
    let room = stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]);
    stage.world().fail(
        usize::MAX,
        |call| call.parameters.contains_key("isTargetedActivity"),
        Mishap::Status(403),
    );
    stage.world().fail(
        1,
        |call| call.path.ends_with("/v3/conversations"),
        Mishap::Throttled(12),
    );
    stage
        .deliver(&stage.activity(ACCOUNTANT, room, FORECAST.question))
        .await;
    stage.deliver(&stage.activity(ENGINEER, room, TRAVEL.question)).await;
    stage.settle().await;
    let posts = stage.messages();
    assert!(
        posts.len() == 3 && posts[1].shows(TRAVEL) && posts[2].shows(FORECAST),
        "{posts:?}"
    );
}

#[tokio::test]
async fn the_audit_says_referred_only_if_the_private_answer_was_sent() {
    let stage = Stage::serving().await;
    let is_private =
        |call: &Call| call.parameters.contains_key("isTargetedActivity") || call.path.ends_with("/v3/conversations");
    stage.world().fail(usize::MAX, is_private, Mishap::Status(403));
    stage
        .ask(
            ACCOUNTANT,
            stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]),
            FORECAST.question,
        )
        .await;
    assert_eq!(stage.audit(&[]).await[0]["outcome"], "none");
}

#[tokio::test]
async fn the_groups_of_a_document_that_a_large_room_may_not_read_are_not_looked_up() {
    let mut stage = Stage::new().await;
    let groups: Vec<_> = (0..300)
        .map(|number| format!("group:{}", uuid::Uuid::from_u128(0x77 << 120 | number)))
        .collect();
    stage.configure(
        "[[source.rule]]",
        &format!("[[source.rule]]\nglob = 'merger*'\nreaders = {groups:?}\n[[source.rule]]"),
    );
    stage.serve().await;
    let room = stage.room(Kind::Chat, &Vec::from_iter(100..1100));
    assert!(stage.ask(100, room, TRAVEL.question).await[0].shows(TRAVEL));
    let world = stage.world();
    assert!(
        world.batched < 100 && world.count("/transitiveMembers") == 0,
        "{}",
        world.batched
    );
}

#[tokio::test]
async fn a_standard_channel_is_read_by_its_whole_team_though_its_own_roster_is_short() {
    let stage = Stage::serving().await;
    let team = stage.room(Kind::Channel, &[ACCOUNTANT, ENGINEER]);
    let channel = stage.room(Kind::Channel, &[ACCOUNTANT]);
    stage
        .world()
        .teams
        .rooms
        .entry(channel)
        .and_modify(|room| (room.team, room.indirect) = (Some(team), vec![ENGINEER]));
    let posts = stage.ask(ACCOUNTANT, channel, FORECAST.question).await;
    assert!(posts.len() == 2 && posts.iter().all(|post| post.shows(FORECAST) == post.is_private));
}

#[tokio::test]
async fn a_shared_channel_is_answered_by_graphs_list_which_may_name_someone_twice() {
    let stage = Stage::serving().await;
    let channel = stage.room(Kind::SharedChannel, &[ACCOUNTANT, CONTROLLER]);
    stage
        .world()
        .teams
        .rooms
        .entry(channel)
        .and_modify(|room| room.indirect = vec![ACCOUNTANT]);
    let post = only(stage.ask(ACCOUNTANT, channel, FORECAST.question).await);
    assert!(post.shows(FORECAST) && !post.is_private);
    let from_outside = stage.ask(ENGINEER, channel, TRAVEL.question).await;
    assert!(from_outside.iter().all(|post| post.shows(TRAVEL) == post.is_private));
}
