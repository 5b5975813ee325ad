//! The decision against a naive model: sets of numbered people.

use std::collections::BTreeSet;

use proptest::{collection::vec, prelude::*};
use uuid::Uuid;

use super::*;
use crate::{
    id::{GroupId, UserId},
    label::{Catalog, Ceiling},
};

/// People 0-3 are members, 4 and 5 guests, 6 is unknown and 7 stands for any member.
const GROUPS: [&[u128]; 3] = [&[0, 1], &[1, 2, 4], &[3, 5, 6]];

#[derive(Clone, Debug)]
struct Case {
    lists: Vec<Vec<Reader>>,
    label: Option<usize>,
    ceiling: usize,
    room: Vec<u128>,
}

fn person(number: u128) -> Person {
    let id = UserId(Uuid::from_u128(number));
    let groups = (0..3)
        .filter(|&g| GROUPS[g].contains(&number))
        .map(|g| GroupId(Uuid::from_u128(g as u128)));
    match number {
        6 => Person::Unknown(Some(id)),
        7 => Person::AnyMember,
        _ => Person::Account {
            id,
            is_member: number < 4,
            groups: groups.collect(),
        },
    }
}

fn admitted_by(reader: &Reader) -> BTreeSet<u128> {
    let accounts = |numbers: &[u128]| numbers.iter().copied().filter(|&n| n < 6).collect();
    match reader {
        Reader::Anyone => (0..8).collect(),
        Reader::Members => [0, 1, 2, 3, 7].into(),
        Reader::Group(id) => accounts(GROUPS[id.0.as_u128() as usize]),
        Reader::User(id) => accounts(&[id.0.as_u128()]),
    }
}

impl Case {
    fn model(&self) -> bool {
        let room: BTreeSet<_> = self.room.iter().copied().collect();
        let passes = |list: &Vec<Reader>| room.is_subset(&list.iter().flat_map(admitted_by).collect());
        self.lists.iter().all(passes) && self.label.is_none_or(|label| label <= self.ceiling)
    }

    fn real(&self) -> bool {
        let rows: String = (0..3)
            .map(|n| format!("{},L{n},{n}\n", Uuid::from_u128(n + 1)))
            .collect();
        let catalog = Catalog::parse(format!("id,name,priority\n{rows}").as_bytes()).unwrap();
        let label = |n: usize| catalog.labels()[n].clone();
        let readers = self.lists[1..]
            .iter()
            .cloned()
            .fold(Readers::new(self.lists[0].clone()), Readers::narrowed);
        let audience = Audience::room(
            "room",
            self.room.iter().copied().map(person).collect(),
            Ceiling::UpTo(label(self.ceiling)),
        );
        decide(
            &Protection {
                readers,
                label: self.label.map(label),
            },
            &audience,
        )
        .is_ok()
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let reader = prop_oneof![
        Just(Reader::Anyone),
        Just(Reader::Members),
        (0..3u128).prop_map(|n| Reader::Group(GroupId(Uuid::from_u128(n)))),
        (0..8u128).prop_map(|n| Reader::User(UserId(Uuid::from_u128(n)))),
    ];
    (
        vec(vec(reader, 0..5), 1..3),
        proptest::option::of(0..3usize),
        0..3usize,
        vec(0..8u128, 1..4),
    )
        .prop_map(|(lists, label, ceiling, room)| Case {
            lists,
            label,
            ceiling,
            room,
        })
}

proptest! {
    #[test]
    fn agrees_with_the_model(case in cases()) {
        prop_assert_eq!(case.real(), case.model());
    }

    #[test]
    fn a_newcomer_never_widens_what_a_room_sees(mut case in cases(), newcomer in 0..8u128) {
        let before = case.real();
        case.room.push(newcomer);
        prop_assert!(before || !case.real());
    }

    #[test]
    fn order_never_matters(mut case in cases()) {
        let before = case.real();
        case.room.reverse();
        case.lists.reverse();
        case.lists.iter_mut().for_each(|list| list.reverse());
        prop_assert_eq!(before, case.real());
    }

    #[test]
    fn only_anyone_admits_an_unknown_person(case in cases(), empty: bool) {
        let case = Case { room: if empty { vec![] } else { vec![6] }, label: None, ..case };
        prop_assert_eq!(case.real(), case.lists.iter().all(|list| list.contains(&Reader::Anyone)));
    }
}
