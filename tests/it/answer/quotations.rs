//! A quotation keeps its meaning: its lead-in, its whole list, all its rows and its links.

use crate::{
    fixtures,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

#[tokio::test]
async fn a_list_is_whole_across_pages() {
    let stage = Stage::new().await;
    let pages = [
        "The first aid kit holds these items:",
        "- plasters",
        "- gauze",
        "- scissors",
    ];
    stage.write("staff/kit.pdf", fixtures::pdf(&pages, None));
    let reply = stage.reply("What does the first aid kit hold?").await;
    assert!(
        reply.contains("items:**\n\n- plasters\n- gauze\n- scissors\n\nSource: kit [1]"),
        "{reply}"
    );
}

#[tokio::test]
async fn a_long_list_says_how_much_is_missing_and_more_gives_the_rest() {
    let mut stage = Stage::new().await;
    let items: String = (1..=12)
        .map(|number| format!("- item{number}, {}\n", "and so on ".repeat(6)))
        .collect();
    stage.write(
        "staff/kit.md",
        format!("# Kit\n\nThe toolbox holds:\n\n{items}\nReturn it clean."),
    );
    stage.serve().await;
    let first = only(stage.ask(ENGINEER, PERSONAL, "What does the toolbox hold?").await);
    assert!(
        first
            .text()
            .ends_with("[1] · 4 of 12 items\n\nSay “more” for the rest."),
        "{first:?}"
    );
    assert_eq!(first.activity["suggestedActions"]["actions"][0]["value"], "More");
    let mut all = first.text().to_owned();
    for said in ["More", "more", "go on"] {
        all.push_str(only(stage.ask(ENGINEER, PERSONAL, said).await).text());
    }
    assert!(
        (1..=12).all(|number| all.matches(&format!("item{number},")).count() == 1),
        "{all}"
    );
    assert!(
        all.ends_with("Return it clean.\n\nSource: Kit [1]\n\nThat is the end of this section."),
        "{all}"
    );
}

#[tokio::test]
async fn all_the_rows_that_fit_are_given_however_far_apart() {
    let stage = Stage::new().await;
    let team = |number: u32| if number.is_multiple_of(70) { "Treasury" } else { "Sales" };
    let rows: String = (1..=220)
        .map(|number| format!("Person{},{}\n", char::from(b'A' + (number / 10) as u8), team(number)))
        .collect();
    stage.write("staff/people.csv", format!("Name,Team\n{rows}"));
    let reply = stage.reply("Who is in the Treasury team?").await;
    assert!(
        reply.matches("- Person").count() == 3 && !reply.contains("Sales"),
        "{reply}"
    );
}

#[tokio::test]
async fn a_department_called_it_chooses_its_row() {
    let stage = Stage::new().await;
    stage.write(
        "staff/people.csv",
        "Name,Team,Office\nAsh,IT,Leeds\nBirch,HR,Leeds\nCedar,IT,Porto\n",
    );
    assert!(
        stage
            .reply("Who is in IT in Leeds?")
            .await
            .starts_with("**Name: Ash; Team: IT; Office: Leeds**\n\nSource")
    );
    assert_eq!(
        stage.answer(None, "Who is in HR in Porto?").await["outcome"],
        "no_answer"
    );
}

#[tokio::test]
async fn a_question_or_a_table_of_contents_is_never_the_answer() {
    let stage = Stage::new().await;
    let contents = "## Contents\n\n- Parking permits\n- Dogs\n\n## Parking permits\n\nAsk at reception.";
    stage.write(
        "staff/faq.md",
        format!("# Office\n\n{contents}\n\n## Dogs\n\nQ: Can I bring a dog to work?\n\nA: Only on Fridays."),
    );
    assert!(
        stage
            .reply("Can I bring a dog to work?")
            .await
            .contains("work?\n\n**A: Only on Fridays.**")
    );
    let permits = stage.reply("parking permits").await;
    assert!(
        permits.contains("Ask at reception.") && !permits.contains("Contents"),
        "{permits}"
    );
}

#[tokio::test]
async fn an_address_follows_its_words_in_one_piece() {
    let stage = Stage::new().await;
    let address = "https://pay.example.com/slips?view=all&year=2020";
    stage.write(
        "staff/pay.md",
        format!("Payslips are in [the portal]({address}) and [here](javascript:x) too."),
    );
    stage.write("staff/tax.txt", format!("Tax forms are at {address} all year."));
    assert!(
        stage
            .reply("Where are payslips?")
            .await
            .contains(&format!("the portal ({address}) and here too.**"))
    );
    assert!(
        stage
            .reply("Where are tax forms?")
            .await
            .contains(&format!("**Tax forms are at {address} all year.**"))
    );
}

/// The reply to a question that a rule and its exception both seem to answer.
async fn rule_or_exception(engine: &str) -> String {
    let stage = Stage::new().await;
    stage.configure("\"keyword\"", engine);
    stage.write(
        "staff/trial.md",
        "# Trial period\n\nNew starters are on trial for four months. The trial period may be extended by six weeks.",
    );
    assert_has(
        &stage.reply("How long may the trial period be extended?").await,
        &["months. **The trial"],
        &[],
    );
    stage.reply("How long is the trial period?").await
}

#[tokio::test]
async fn a_rule_is_in_bold_and_its_exception_is_beside_it() {
    assert_has(
        &rule_or_exception("'local'\njudge = 'small'").await,
        &["four months.** The trial"],
        &[],
    );
}

#[tokio::test]
async fn with_no_judge_an_exception_is_never_in_bold_for_its_rule() {
    assert_has(
        &rule_or_exception("'keyword'").await,
        &["four months", "six weeks"],
        &["**The trial"],
    );
}
