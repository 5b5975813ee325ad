//! The index's and the store's own contracts, which both back ends must keep.

use std::{collections::HashSet, sync::Arc, time::Duration};

use citewell::{
    app::AppState,
    library::index::{Classes, Contents, Entry, Index, Query, Update},
    store::{ConsoleToken, Front, NewEntry, Outcome, Queued, Replica, Revision, Store, TurnStatus},
};
use citewell_core::{
    document::{ClassId, Kind, Passage, Sentence},
    id::{DocumentId, Fingerprint},
    text::Language,
};
use citewell_models::{MAX_DIMENSIONS, Pair, Vector};
use uuid::Uuid;

use crate::stage::Stage;

on_both_back_ends!(
    the_index_filters_replaces_and_removes,
    the_nearest_readable_vector_wins,
    leases_inbox_and_passes_have_one_winner
);

fn direction(seed: u64) -> Vector {
    let mut random = fastrand::Rng::with_seed(seed);
    Vector::of(&[(); MAX_DIMENSIONS].map(|()| random.f32() - 0.5))
}

fn update(number: u64, class: i64, texts: &[&str]) -> Update {
    let document = DocumentId(Uuid::from_u128(number.into()));
    let entry = |text: &&str| {
        let passage = Passage {
            sentences: vec![Sentence::new(Kind::Paragraph, *text)],
            ..Passage::default()
        };
        let entry = Entry {
            source: String::new(),
            path: String::new(),
            markers: Default::default(),
            position: 0,
            document,
            version: Fingerprint::default(),
            title: String::new(),
            language: Language::English,
            passage,
        };
        (entry, Some((Pair::English, direction(number))))
    };
    let contents = Contents {
        class: ClassId(class),
        tags: vec![],
        entries: texts.iter().map(entry).collect(),
    };
    Update {
        document,
        contents: Some(contents).filter(|_| !texts.is_empty()),
    }
}

fn classes(ids: &[i64]) -> Classes {
    Arc::new(ids.iter().copied().map(ClassId).collect::<HashSet<_>>())
}

async fn texts(index: &dyn Index, term: &str, readable: &[i64]) -> Vec<String> {
    let hits = index
        .search(Query {
            terms: vec![(term.into(), 1.0)],
            meaning: vec![],
            meaning_share: 0.0,
            classes: classes(readable),
            documents: vec![],
            limit: 8,
        })
        .await
        .unwrap();
    hits.iter().map(|hit| hit.entry.passage.text()).collect()
}

async fn the_index_filters_replaces_and_removes(stage: Stage) {
    let app = AppState::open(stage.config(), None).await.unwrap();
    let index = &*app.library.index;
    assert_eq!(index.position(Revision(9)).await.unwrap(), None);
    index.clear().await.unwrap();
    index
        .apply(
            vec![
                update(1, 1, &["apple tart", "pear tart"]),
                update(2, 2, &["apple apple"]),
            ],
            Revision(2),
        )
        .await
        .unwrap();
    assert_eq!(texts(index, "appl", &[1, 2]).await, ["apple apple", "apple tart"]);
    assert_eq!(texts(index, "appl", &[1]).await, ["apple tart"]);
    assert!(texts(index, "appl", &[]).await.is_empty());
    assert_eq!(
        index
            .frequencies(vec!["appl".into(), "tart".into(), "fig".into()], classes(&[1]))
            .await
            .unwrap(),
        [1, 2, 0]
    );
    let near = async |class| index.near_words("paer".into(), 1, classes(&[class])).await.unwrap();
    assert_eq!(near(1).await, [("pear".to_owned(), 1)]);
    assert_eq!(near(2).await, []);

    index
        .apply(vec![update(1, 1, &["plum tart"]), update(2, 2, &[])], Revision(4))
        .await
        .unwrap();
    assert_eq!(texts(index, "tart", &[1, 2]).await, ["plum tart"]);
    assert!(texts(index, "appl", &[1, 2]).await.is_empty());
    assert_eq!(
        (
            index.position(Revision(9)).await.unwrap(),
            index.position(Revision(3)).await.unwrap()
        ),
        (Some(Revision(4)), None)
    );
}

async fn the_nearest_readable_vector_wins(stage: Stage) {
    let app = AppState::open(stage.config(), None).await.unwrap();
    app.library.index.clear().await.unwrap();
    app.library
        .index
        .apply(
            (0..300)
                .map(|number| update(number, number as i64 % 3, &["text"]))
                .collect(),
            Revision(1),
        )
        .await
        .unwrap();
    for (wanted, class) in [(42, 0), (42, 1), (200, 2)] {
        let query = Query {
            terms: vec![],
            meaning: vec![(Pair::English, direction(wanted))],
            meaning_share: 1.0,
            classes: classes(&[class]),
            documents: vec![],
            limit: 1,
        };
        let closeness = |number: &u64| (direction(*number).cosine(&direction(wanted)) * 1e6) as i64;
        let nearest = (0..300)
            .filter(|number| *number as i64 % 3 == class)
            .max_by_key(closeness)
            .unwrap();
        assert_eq!(
            app.library.index.search(query).await.unwrap()[0]
                .entry
                .document
                .0
                .as_u128(),
            u128::from(nearest)
        );
    }
}

async fn leases_inbox_and_passes_have_one_winner(stage: Stage) {
    let store = Store::open(&stage.config()).await.unwrap();
    let term = Duration::from_hours(1);
    let first = Replica::start();
    let second = Replica::start();
    let (a, b) = tokio::join!(
        store.replicas.hold_lease("keeper", &first, term),
        store.replicas.hold_lease("keeper", &second, term)
    );
    assert_ne!(a.unwrap(), b.unwrap());

    let [early, late] = ["early", "late"].map(|name| Queued::new(&Fingerprint::of(name), "chat", "{}".into()));
    store.replicas.heartbeat(&first, term).await.unwrap();
    let redelivered = Queued::new(&Fingerprint::of("early"), "chat", "{}".into());
    for (queued, is_new) in [(&early, true), (&redelivered, false), (&late, true)] {
        assert_eq!(
            store.turns.enqueue(queued, None, Front::Teams, &first).await.unwrap(),
            is_new
        );
    }
    for (queued, replica, claim) in [
        (&early, &first, TurnStatus::Due),
        (&late, &first, TurnStatus::Behind),
        (&early, &second, TurnStatus::Gone),
    ] {
        assert_eq!(store.turns.turn_status(queued, replica).await.unwrap(), claim);
    }
    assert!(
        store
            .turns
            .adopt_orphans(Front::Teams, &second)
            .await
            .unwrap()
            .is_empty()
    );
    store.replicas.release_leases(&first).await.unwrap();
    store.turns.dequeue(&early).await.unwrap();
    assert_eq!(
        store
            .turns
            .adopt_orphans(Front::Teams, &second)
            .await
            .unwrap()
            .iter()
            .map(|queued| queued.turn)
            .collect::<Vec<_>>(),
        [late.turn]
    );

    let entry = NewEntry::new(Front::Teams, Outcome::Private, None);
    let send = citewell::store::NewSend {
        turn: late.turn,
        part: citewell::store::Part::Reply,
        entry,
        history: citewell::store::NewHistory {
            thread: "chat".into(),
            is_question: true,
            shown: None,
        },
        posted: None,
    };
    assert!(store.turns.record_send(&send).await.unwrap() && !store.turns.record_send(&send).await.unwrap());
    let link = store
        .console_tokens
        .issue_token(ConsoleToken::Link, None)
        .await
        .unwrap();
    assert!(store.console_tokens.session(&link).await.unwrap().is_none());
    for (session, opens) in [("first", true), ("second", false)] {
        let entry = NewEntry::new(Front::Console, Outcome::Operator, None);
        store.console_tokens.redeem_link(&link, session, &entry).await.unwrap();
        assert_eq!(store.console_tokens.session(session).await.unwrap().is_some(), opens);
    }
}
