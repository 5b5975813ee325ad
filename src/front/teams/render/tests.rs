//! None of Teams' seven reasons for a 400 can arise, whatever the titles, text and labels.

use std::collections::{BTreeSet, HashMap};

use citewell_core::{
    access::{Audience, Person, Protection, Reader, Readers, clear},
    document::Kind,
    id::DocumentId,
    label::Catalog,
    table::{Filter, Operation, Outcome, OutcomeLine, Query, Test},
};
use proptest::{collection::vec, option, prelude::*};
use uuid::Uuid;

use super::*;
use crate::{
    answer::{
        Line, Voice,
        report::{Calculation, Change, ChangeList, DocumentCount, DocumentList, Edit, ListEntry, Report},
    },
    chat::{Locale, Phrases},
};

const TEXT: &str = r"(\[[0-9]\]|[\[\]()*\\<> \n\u{0}é🥣a]|word ){0,90}";

fn answers() -> impl Strategy<Value = Answer> {
    let sources = vec((TEXT, option::of(0..4usize)), 1..6);
    (vec(TEXT, 4), sources, vec((TEXT, 0..6usize, any::<bool>()), 1..30)).prop_map(|(names, sources, lines)| {
        let labels: Vec<_> = (1..)
            .zip(names)
            .map(|(n, name)| json!({ "id": Uuid::from_u128(n), "name": name, "priority": n as u8 }))
            .collect();
        let catalog = Catalog::parse(json!(labels).to_string().as_bytes()).unwrap();
        let source = |(title, label): (String, Option<usize>)| CitedDocument {
            document: DocumentId(Uuid::nil()),
            version: Default::default(),
            source: title.clone(),
            path: title.clone(),
            title,
            format: Format::Pdf,
            url: None,
            validity: Default::default(),
            is_unread: false,
            verification: None,
            protection: Protection {
                readers: Readers::new([Reader::Anyone]),
                label: label.map(|n| catalog.labels()[n].clone()),
            },
        };
        let mut answer = Answer {
            sources: sources.into_iter().map(source).collect(),
            ..Answer::new(Voice::Phrased)
        };
        for (index, (text, source, is_key)) in lines.into_iter().enumerate() {
            let source = source % answer.sources.len();
            let heading = Some(text.clone());
            answer.citations.push(Citation {
                source,
                page: Some(1),
                heading,
                url: None,
                excerpt: text.clone(),
                context: text.repeat(30),
                variant: Some(text.clone()),
                ..Citation::default()
            });
            answer.lines.push(Line {
                whole: None,
                kind: Kind::More,
                text,
                links: vec![],
                is_key,
                cites: vec![index],
            });
        }
        answer
    })
}

/// A calculation, a list or changes, made of the answer's texts.
fn as_report(mut answer: Answer, kind: usize) -> Answer {
    let texts: Vec<_> = answer.lines.drain(..).map(|line| line.text).collect();
    answer.citations.truncate([1, 9, 2][kind]);
    let columns: Vec<_> = texts.iter().take(7).cloned().collect();
    let line = OutcomeLine {
        cells: columns.clone(),
        figure: None,
    };
    let entry = ListEntry {
        author: texts.first().cloned(),
        saved: None,
        earlier: vec![0],
    };
    let change = |text: &String| Change {
        heading: Some(text.clone()),
        edit: Edit::Added(text.clone()),
    };
    let report = match kind {
        0 => Report::Calculations(vec![Calculation {
            citation: 0,
            query: Query {
                filters: vec![Filter {
                    column: texts[0].clone(),
                    test: Test::Is(columns.clone()),
                }],
                operation: Operation::Rows { columns },
            },
            outcome: Outcome {
                lines: vec![line; 15],
                all_lines: 99,
                rows: 99,
                left_out: vec![(texts[0].clone(), 1)],
            },
            skipped: 0,
            table_rows: 100,
            total_rows: 1,
        }]),
        1 => Report::List(DocumentList {
            entries: vec![entry; answer.citations.len()],
            count: DocumentCount::Exactly(20),
        }),
        _ => Report::Changes(ChangeList {
            changes: texts.iter().map(change).collect(),
            changed: 0,
            added: 1,
            removed: 0,
            is_narrowed: false,
        }),
    };
    Answer {
        voice: Voice::Reported,
        report: Some(report),
        ..answer
    }
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(fields) => fields.values().any(has_null),
        _ => value.is_null(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    #[test]
    fn teams_has_no_reason_to_refuse_a_message(whole in answers(), voice in 0..9usize, question in TEXT, cards: bool, rung in 0..3usize, halvings in 0..3u32) {
        let voices = [Voice::Phrased, Voice::Quoted, Voice::Closest, Voice::Clause, Voice::Document, Voice::Outline];
        let whole = match voices.get(voice) {
            Some(&voice) => Answer { voice, ..whole },
            None => as_report(whole, voice - voices.len()),
        };
        let framing = Framing { bot: crate::config::Identity { contact: Some(&question), ..Default::default() }, asked_elsewhere: Some(&question), buttons_for: Some(&question), ..Framing::default() };
        let cleared = clear(whole.clone(), &Audience::alone(Person::Operator)).unwrap();
        let labels = [Labels::All, Labels::OnlyTheMessages, Labels::MessageByName][rung];
        let style = Style { labels, cards, halvings };
        let message = answer(&cleared, &Phrases::load().unwrap().spoken_in(Locale::French), framing, style);

        let [entity] = message["entities"].as_array().unwrap().as_slice() else { panic!("not one entity") };
        let claims = entity["citation"].as_array().unwrap();
        prop_assert!(!has_null(&message) && utf16_len(&message.to_string()) <= 40_000 && claims.len() <= 10);
        let markers = message["text"].as_str().unwrap().split('[').filter_map(|rest| rest.split_once(']')?.0.parse().ok());
        let positions: Vec<_> = claims.iter().map(|claim| claim["position"].as_u64().unwrap()).collect();
        prop_assert_eq!(markers.collect::<BTreeSet<u64>>().into_iter().collect::<Vec<_>>(), positions);

        let mut seen = HashMap::new();
        for appearance in claims.iter().map(|claim| &claim["appearance"]) {
            let length = |value: &Value| utf16_len(value.as_str().unwrap());
            prop_assert!((1..=80).contains(&length(&appearance["name"])) && (1..=160).contains(&length(&appearance["abstract"])));
            prop_assert!(appearance["keywords"].as_array().unwrap().iter().all(|keyword| (1..=28).contains(&length(keyword))));
            if let Some(usage) = appearance.get("usageInfo") {
                prop_assert_eq!(*seen.entry(&usage["@id"]).or_insert(usage), usage);
            }
        }
        let name = whole.label().map(|label| shorten(&label.name, 256));
        prop_assert_eq!(entity["usageInfo"]["name"].as_str(), name.as_deref());
        prop_assert!(entity["usageInfo"].get("@id").map_or(seen.is_empty(), |id| seen.contains_key(id)));
    }
}
