//! Calculations over all of a table's rows.

use itertools::Itertools;

use crate::{
    cloud::teams::Kind,
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(a_calculation_is_cleared_labelled_audited_and_recalled);

const IN_LEEDS: &str = "What is the total stock in Leeds?";

#[tokio::test]
async fn the_reply_says_what_was_computed_and_what_was_left_out() {
    let stage = Stage::new().await;
    stage.write("staff/parts.csv", STOCK);
    assert_eq!(
        stage.reply(IN_LEEDS).await,
        "**Sum of Stock where Depot is Leeds: 1,240** (2 of 4 rows)\n\n\
         The table's own total isn't counted as a row.\n\nSource: parts [1]"
    );
    assert_has(
        &stage.reply("average stock in York").await,
        &[": 7**", "One row is left out"],
        &[],
    );
    assert_has(
        &stage.reply("Which part is the most expensive?").await,
        &["Mast", "£90"],
        &["Vane"],
    );
    let unknown = stage.answer(None, "What is the total weight in the parts sheet?").await;
    assert_eq!(unknown["outcome"], "no_answer");
    let said = [
        "I can't calculate that.",
        "https://intranet.example.com/staff/parts.csv",
    ];
    assert_has(unknown["text"].as_str().unwrap(), &said, &["**"]);
}

#[tokio::test]
async fn currencies_are_not_added_together_and_unclear_dates_are_not_guessed() {
    let stage = Stage::new().await;
    stage.write(
        "staff/claims.csv",
        "Claim,Paid on,Cost\nTaxi,03/04/2024,£10\nHotel,05/06/2024,€200\nTrain,04/03/2024,£35\n",
    );
    assert_has(
        &stage.reply("What is the total cost of claims?").await,
        &["£45", "€200"],
        &["245"],
    );
    assert_has(
        &stage.reply("How many claims in March 2024?").await,
        &["I can't calculate that", "the day or the month"],
        &[],
    );
}

#[tokio::test]
async fn every_row_counts_and_more_goes_through_a_list() {
    let mut stage = Stage::new().await;
    let mut rows = (1..=3000).map(|number| format!("T{number},{number}"));
    stage.write("staff/tickets.csv", format!("Ticket,Minutes\n{}\n", rows.join("\n")));
    stage.serve().await;
    let ask = async |text| only(stage.ask(ENGINEER, PERSONAL, text).await);
    assert_has(ask("total minutes of all tickets").await.text(), &["4,501,500"], &[]);
    assert_has(
        ask("List the tickets over 2980 minutes").await.text(),
        &["T2981", "15 of 20"],
        &["T3000"],
    );
    assert_has(ask("more").await.text(), &["T3000", "That is all"], &["T2981"]);
}

#[tokio::test]
async fn two_tables_that_fit_are_a_choice_unless_one_is_hidden() {
    let mut stage = Stage::new().await;
    stage.write("staff/parts.csv", STOCK);
    stage.write(
        "staff/finance/reserve.csv",
        "Part,Depot,Stock\nVane,Leeds,300\nMast,Leeds,11\nClamp,York,2\n",
    );
    stage.serve().await;
    let seen = only(stage.ask(ENGINEER, PERSONAL, IN_LEEDS).await);
    assert_has(&seen.activity.to_string(), &["1,240**"], &["reserve", "311", "Which"]);

    let both = only(stage.ask(ACCOUNTANT, PERSONAL, IN_LEEDS).await);
    assert_has(both.text(), &["Which do you mean?", "1,240", "311"], &["**"]);
    let buttons = both.activity["suggestedActions"]["actions"].as_array().unwrap();
    let button = buttons.iter().find(|button| button["title"] == "reserve").unwrap();
    let chosen = only(stage.ask(ACCOUNTANT, PERSONAL, button["value"].as_str().unwrap()).await);
    assert_has(chosen.text(), &["311**"], &["1,240"]);
}

async fn a_calculation_is_cleared_labelled_audited_and_recalled(mut stage: Stage) {
    stage.configure(
        "[[source.rule]]",
        "[[source.rule]]\nglob = '*.csv'\nlabel = 'General'\n[[source.rule]]",
    );
    stage.write("staff/parts.csv", STOCK);
    stage.serve().await;
    let room = stage.room(Kind::Channel, &[ENGINEER, ACCOUNTANT]);
    let post = only(stage.ask(ENGINEER, room, IN_LEEDS).await);
    assert_has(post.text(), &["1,240"], &[]);
    assert_eq!((post.label(), post.citations().len()), (Some(GENERAL), 1));
    assert_eq!(stage.audit(&[]).await[0]["documents"][0]["path"], "parts.csv");

    stage.join(GUEST, room).await;
    stage
        .until("the recall", async || !stage.messages()[0].text().contains("1,240"))
        .await;
    let posts = stage.ask(ENGINEER, room, IN_LEEDS).await;
    assert!(
        posts
            .iter()
            .all(|post| post.text().contains("1,240") == post.is_private)
    );

    stage.write("staff/parts.csv", STOCK.replace("1200", "900"));
    let is_new = async || stage.reply(IN_LEEDS).await.contains("940");
    stage.until("the new figures", is_new).await;
}

/// The judge is sure of each passage, since it has only one of the rows.
#[tokio::test]
async fn a_periods_rows_are_no_answer_when_they_are_scattered_over_a_table() {
    let stage = Stage::new().await;
    stage.configure("\"keyword\"", "'local'\njudge = 'small'\nmodels = 'small'");
    let rows = (0..120)
        .map(|row| format!("2024-{:02}-{:02},Leeds,{row}\n", 1 + row % 12, 1 + row / 12))
        .join("");
    stage.write("staff/deliveries.csv", format!("Date,Depot,Pallets\n{rows}"));
    assert_has(&stage.reply("How many pallets in March 2024?").await, &[": 560**"], &[]);
    let unknown_verb = stage.reply("How many pallets did we ship in March 2024?").await;
    assert_has(&unknown_verb, &["I'm not sure", "2024-03-01"], &["**"]);
}
