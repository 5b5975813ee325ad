//! Content health: what is listed, who sees it, and what a reply then says.

use serde_json::Value;

use super::roles::{EDITOR, sign_in, with_roles};
use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only, value_of},
};

on_both_back_ends!(the_report_lists_each_kind_and_follows_changes);

const HANDBOOK: &str = "# Staff handbook\n\n## Resignation\n\nEmployees who resign must give 15 days of written notice to their manager.\n";
const CHECKLIST: &str =
    "# Leaver checklist\n\n## Resignation\n\nIf you resign, give your manager two weeks of written notice.\n";
const NOTICE: &str = "How many days of written notice must employees who resign give?";

async fn report(stage: &Stage) -> Value {
    stage.run(&["report", "content", "--json"]).await.json()
}

/// The paths of each finding, with spaces between them.
fn paths(findings: &Value) -> Vec<String> {
    let of_one = |finding: &Value| {
        let documents = finding["documents"].as_array().unwrap().iter();
        documents
            .map(|document| document["path"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    findings.as_array().unwrap().iter().map(of_one).collect()
}

async fn the_report_lists_each_kind_and_follows_changes(stage: Stage) {
    let voucher = |amount| {
        format!("# Local terms\n\nSales office staff get a lunch voucher worth {amount} euros for each working day.")
    };
    let result =
        |year, share| format!("# Annual report {year}\n\nThe gross margin of the instruments business was {share}%.");
    let pay = |amount| format!("# On-call policy\n\nA week of on-call duty pays an allowance of {amount} euros.");
    for (path, text) in [
        ("handbook.md", format!("---\nauthor: Person 2\n---\n{HANDBOOK}")),
        ("checklist.md", CHECKLIST.into()),
        (
            "faq.md",
            "# Leaving\n\nEmployees who resign must return their laptop within 3 days.".into(),
        ),
        ("Norway/terms.md", voucher(9)),
        ("Poland/terms.md", voucher(7)),
        (
            "Germany leave policy.md",
            "Staff get 30 days of paid annual leave.".into(),
        ),
        (
            "France leave policy.md",
            "Staff get 25 days of paid annual leave.".into(),
        ),
        (
            "sites.md",
            "In Lisbon, employees who resign must give 30 days of written notice.".into(),
        ),
        ("report 2021.md", result(2021, 41)),
        ("report 2022.md", result(2022, 44)),
        ("On-call policy 2021.md", pay(200)),
        ("On-call policy 2023.md", pay(250)),
        (
            "kiln.md",
            "# Kiln safety\n\nNext review: March 2021\n\nLet the kiln cool.".into(),
        ),
        (
            "lathe.md",
            "# Lathe safety\n\nNext review: March 2091\n\nTie your hair back.".into(),
        ),
        ("copy.html", format!("<h1>{}</h1><p>{}</p>", WIFI.title, WIFI.text)),
        ("copy.txt", format!("{}\n\n{}", WIFI.title, WIFI.text)),
        (
            "suspension.md",
            "A suspension is paid. It is reviewed every ten days.".into(),
        ),
        (
            "labels.md",
            "Lowering a label needs a reason, which the security officer reviews every month.".into(),
        ),
        ("broken.docx", "PK\u{3}\u{4} and nothing more".into()),
    ] {
        stage.write(&format!("staff/{path}"), text);
    }
    stage.answer(None, "What must I let cool in the kiln?").await;
    let found = report(&stage).await;
    assert_eq!(paths(&found["contradictions"]), ["checklist.md handbook.md"]);
    assert_eq!(found["contradictions"][0]["documents"][1]["author"], "Person 2");
    assert_eq!(paths(&found["stale"]), ["kiln.md", "On-call policy 2021.md"]);
    assert_eq!(paths(&found["duplicates"]), ["copy.html copy.txt wifi.md"]);
    assert_eq!(paths(&found["unread"]), ["broken.docx"]);
    assert_has(
        &stage.run(&["report", "content"]).await.ok(),
        &["two weeks", "by Person 2", "due by 2021-03-31", "because it is damaged"],
        &[],
    );

    stage.write("staff/checklist.md", CHECKLIST.replace("two weeks", "fifteen days"));
    for gone in ["On-call policy 2023.md", "copy.html", "copy.txt"] {
        std::fs::remove_file(stage.path(&format!("staff/{gone}"))).unwrap();
    }
    let found = report(&stage).await;
    assert!(paths(&found["contradictions"]).is_empty() && paths(&found["duplicates"]).is_empty());
    assert_eq!(paths(&found["stale"]), ["kiln.md"]);
}

#[tokio::test]
async fn a_reply_shows_both_sides_to_those_who_may_read_both_until_it_is_dismissed() {
    let mut stage = Stage::new().await;
    stage.write("staff/handbook.md", HANDBOOK);
    stage.write(
        "staff/finance/checklist.md",
        format!("---\nsensitivity_label: {FINANCE}\n---\n{CHECKLIST}"),
    );
    stage.serve().await;
    let operator = stage.operator().await;
    let page = operator.read_until("/content", "two weeks").await;
    assert_eq!(paths(&report(&stage).await["contradictions"]).len(), 1);

    let both = only(stage.ask(ACCOUNTANT, PERSONAL, NOTICE).await);
    assert_has(both.text(), &["15 days", "gives a different figure", "two weeks"], &[]);
    assert_eq!((both.citations().len(), both.label()), (2, Some(FINANCE)));
    let mixed = stage.room(Kind::Chat, &[ACCOUNTANT, ENGINEER]);
    for post in [
        only(stage.ask(ENGINEER, PERSONAL, NOTICE).await),
        stage.ask(ACCOUNTANT, mixed, NOTICE).await.remove(0),
    ] {
        assert_has(
            &post.activity.to_string(),
            &["15 days"],
            &["different", "two weeks", "checklist"],
        );
    }

    let id = value_of(&page, "id");
    assert_has(
        &operator.result_of("/content/dismiss", &[("id", &id)]).await,
        &[],
        &["two weeks"],
    );
    assert_has(
        only(stage.ask(ACCOUNTANT, PERSONAL, NOTICE).await).text(),
        &[],
        &["different figure"],
    );
    stage.write("staff/handbook.md", format!("{HANDBOOK}\nNext review: May 2021\n"));
    assert_has(
        &operator.read_until("/content", "2021-05-31").await,
        &[],
        &["two weeks"],
    );
    operator.read_until("/content?dismissed=true", "two weeks").await;
    stage.write("staff/handbook.md", HANDBOOK.replace("15", "20"));
    operator.read_until("/content", "two weeks").await;
}

#[tokio::test]
async fn an_editor_sees_the_same_whether_or_not_hidden_documents_exist() {
    let stage = with_roles().await;
    let (editor, operator) = (sign_in(&stage, EDITOR).await, stage.operator().await);
    stage.write("staff/handbook.md", HANDBOOK);
    stage.write(
        "staff/kiln.md",
        "# Kiln safety\n\nNext review: March 2021\n\nLet the kiln cool.",
    );
    stage.write("staff/lathe.md", "# Lathe policy\n\nTie your hair back.");
    let before = editor.read_until("/content", "kiln.md").await;

    stage.write("staff/finance/checklist.md", CHECKLIST);
    stage.write("staff/finance/copy.md", WIFI.markdown());
    stage.write("staff/finance/broken.docx", "not a document");
    stage.write("staff/finance/old.md", "# Vault\n\nStatus: Retired\n\nLock it.");
    for text in ["two weeks", "copy.md", "broken.docx", "old.md"] {
        operator.read_until("/content", text).await;
    }
    assert_eq!(editor.read("/content").await, before);
}

#[tokio::test]
async fn an_earlier_version_is_compared_once_its_successor_is_restricted() {
    let stage = with_roles().await;
    let (editor, operator) = (sign_in(&stage, EDITOR).await, stage.operator().await);
    stage.write("staff/checklist.md", CHECKLIST);
    stage.write("staff/Staff handbook 2021.md", HANDBOOK);
    stage.write("staff/Staff handbook 2023.md", HANDBOOK.replace("15 days", "two weeks"));
    operator.read_until("/content", "a later version is in force").await;
    assert_has(&editor.read("/content").await, &[], &["15 days"]);

    let rule = format!("[[source.rule]]\nglob = '*2023.md'\nreaders = ['group:{FINANCE_GROUP}']\n[[source.rule]]");
    stage.configure("[[source.rule]]", &rule);
    editor.read_until("/content", "15 days").await;
}
