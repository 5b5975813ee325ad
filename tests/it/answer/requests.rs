//! What people ask for besides facts.

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

#[tokio::test]
async fn a_document_is_found_by_its_name_and_outlined() {
    let mut stage = Stage::new().await;
    stage.write(
        "staff/Leave request form.md",
        "## Your details\n\nWrite your name.\n\n## Dates\n\nGive both.",
    );
    stage.write("staff/Archive/Leave request form.md", "Write your name in capitals.");
    stage.write("staff/leave.md", "Hand the leave request form to your manager.");
    let found = stage.answer(None, "Where is the leave request form?").await;
    assert_eq!(found["citations"].as_array().unwrap().len(), 1);
    assert!(
        found["text"]
            .as_str()
            .unwrap()
            .ends_with("https://intranet.example.com/staff/Leave%20request%20form.md"),
        "{found}"
    );

    stage.write(
        "staff/terms.md",
        "# Supplier terms\n\n## Prices\n\nThey are fixed.\n\n## Delivery\n\nIt is free.",
    );
    stage.serve().await;
    let outline =
        "This is the document's outline, not a summary.\n\n- Prices\n- Delivery\n\nSource: Supplier terms [1]";
    assert_eq!(
        only(stage.ask(ENGINEER, PERSONAL, "Summarise the supplier terms").await).text(),
        outline
    );
    stage.ask(ACCOUNTANT, PERSONAL, "Is delivery free?").await;
    assert_eq!(
        only(stage.ask(ACCOUNTANT, PERSONAL, "summarise it").await).text(),
        outline
    );
}

#[tokio::test]
async fn a_clause_is_found_by_its_number() {
    let stage = Stage::new().await;
    stage.write(
        "staff/terms.txt",
        "2.1 Goods are checked.\n\n2.2 Invoices are due in May. See also 2.1.\n\n2.21 Notices are written.",
    );
    assert_eq!(
        stage.reply("clause 2.2").await,
        "2.2 Invoices are due in May. See also 2.1.\n\nSource: terms [1]"
    );
}

#[tokio::test]
async fn what_was_not_meant_gives_way_to_the_next_passages() {
    let mut stage = Stage::new().await;
    stage.write("staff/fares.md", "Refunds for train tickets come from the agency.");
    stage.serve().await;
    assert!(only(stage.ask(ENGINEER, PERSONAL, TRAVEL.question).await).shows(TRAVEL));
    let next = only(stage.ask(ENGINEER, PERSONAL, "No, that's not what I meant").await);
    assert!(
        next.text().contains("Refunds") && !next.shows(TRAVEL) && !next.text().contains("**"),
        "{next:?}"
    );
    assert!(
        only(stage.ask(ENGINEER, PERSONAL, "Das meinte ich nicht").await)
            .text()
            .starts_with("I found no answer")
    );
}

#[tokio::test]
async fn with_no_answer_it_names_the_contact_and_an_unread_file_that_the_asker_may_read() {
    let mut stage = Stage::new().await;
    stage.configure("[labels]", "[bot]\ncontact = 'the *desk*, on 4400'\n[labels]");
    stage.write("staff/finance/Pension scheme.doc", "an old format");
    stage.serve().await;
    let question = "How do I join the pension scheme?";
    let nothing = only(stage.ask(ENGINEER, PERSONAL, question).await);
    assert_eq!(
        nothing.text(),
        r"I found no answer in the documents that you may read. You can also ask the \*desk\*, on 4400."
    );
    let pointer = only(stage.ask(ACCOUNTANT, PERSONAL, question).await);
    assert!(
        pointer
            .text()
            .contains("Pension scheme [1] may help, going by its name. I couldn't read it."),
        "{pointer:?}"
    );
    // Its label is unknown, and might be above the room's ceiling.
    let in_room = stage
        .ask(ACCOUNTANT, stage.room(Kind::Chat, &[ACCOUNTANT, CONTROLLER]), question)
        .await;
    assert!(!in_room[0].text().contains("Pension"), "{in_room:?}");
}

#[tokio::test]
async fn of_two_unread_files_that_fit_equally_it_names_the_one_with_the_longer_word() {
    let stage = Stage::new().await;
    stage.write("lobby/Parking.doc", "an old format");
    stage.write("lobby/Reimbursement.doc", "an old format");
    assert_has(
        &stage.reply("Parking reimbursement?").await,
        &["Reimbursement"],
        &["Parking"],
    );
}

#[tokio::test]
async fn more_goes_on_to_the_end_of_a_long_list_and_repeats_nothing() {
    let stage = Stage::new().await;
    let items = (0..70).map(|number| {
        format!(
            "- Check valve V{number:03} {}.\n",
            "and then note what it shows in the log ".repeat(4)
        )
    });
    stage.write(
        "staff/boiler.md",
        format!(
            "# Boiler\n\nThe boiler checks are these:\n\n{}",
            items.collect::<String>()
        ),
    );
    let mut stage = stage;
    stage.serve().await;
    let mut all = only(stage.ask(ENGINEER, PERSONAL, "What are the boiler checks?").await)
        .text()
        .to_owned();
    let mut mores = 0;
    while !all.contains("V069") && mores < 55 {
        all.push_str(only(stage.ask(ENGINEER, PERSONAL, "More").await).text());
        mores += 1;
    }
    assert!(
        mores > 25 && (0..70).all(|number| all.matches(&format!("V{number:03}")).count() == 1),
        "{mores}: {all}"
    );
}

#[tokio::test]
async fn the_outline_button_names_its_document_by_an_id_that_means_nothing_to_others() {
    let mut stage = Stage::new().await;
    stage.write(
        "staff/finance/Osprey plan.md",
        "# Osprey plan\n\n## Price\n\nIt is high.\n\n## Date\n\nIt is soon.",
    );
    stage.serve().await;
    let found = only(
        stage
            .ask(ACCOUNTANT, PERSONAL, "Where is the Osprey plan document?")
            .await,
    );
    let button = found.activity["suggestedActions"]["actions"][0]["value"]
        .as_str()
        .unwrap();
    assert_has(button, &["Summarise #"], &["Osprey"]);
    stage.ask(ACCOUNTANT, PERSONAL, TRAVEL.question).await;
    assert_has(
        only(stage.ask(ACCOUNTANT, PERSONAL, button).await).text(),
        &["- Price\n- Date"],
        &[],
    );
    let [hidden, made_up] = [button, "Summarise #0123abcd"].map(|text| stage.ask(ENGINEER, PERSONAL, text));
    assert_eq!(only(hidden.await).text(), only(made_up.await).text());
}
