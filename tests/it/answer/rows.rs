//! A table's row is picked by its band or its date, and a wide row is cut to what was asked.

use crate::{sample::assert_has, stage::Stage};

const SIGNING: &str =
    "Order value,Signed by\nUp to 500 euros,Buyer\nUp to 5000 euros,Manager\nAbove 5000 euros,Director\n";

#[tokio::test]
async fn a_figure_gets_the_row_whose_band_holds_it() {
    let stage = Stage::new().await;
    stage.write("staff/signing.csv", SIGNING);
    stage.write(
        "staff/discounts.csv",
        "From units,To units,Discount\n1,9,none\n10,99,4%\n100,999,9%\n",
    );
    stage.write(
        "staff/cards.csv",
        "Sixth digit,Card type\n1 to 4,Amber\n5,Cobalt\n6 to 9,Indigo\n",
    );
    stage.write(
        "staff/rooms.csv",
        "City,Maximum room (euros)\nLisbon,120\nMadrid,140\nParis,190\n",
    );
    for (question, right, wrong) in [
        ("The sixth digit is 5. What is the card type?", "Cobalt", "Indigo"),
        ("Who signs an order of 2,000 euros?", "Manager", "Buyer"),
        ("Who signs an order of 500 euros?", "Buyer", "Manager"),
        ("Who signs an order of more than 5000 euros?", "Director", "Manager"),
        ("Who signs an order of no more than 5000 euros?", "Manager", "Director"),
        ("Who signs a €2m order?", "Director", "Buyer"),
        ("Is a room of 130 euros allowed in Lisbon?", "Lisbon", "Madrid"),
        ("Who signs an order of 52750?", "Director", "Manager"),
        ("What is the discount for 40 units?", "4%", "9%"),
    ] {
        assert_has(&stage.reply(question).await, &[right], &[wrong]);
    }
    assert_eq!(
        stage.answer(None, "What is the discount for 4000 units?").await["outcome"],
        "no_answer"
    );
}

#[tokio::test]
async fn a_date_gets_its_row_and_the_next_is_the_first_to_come() {
    let stage = Stage::new().await;
    let events = "Audit,2019-02-01\nAudit,2021-02-03\nStocktake,2089-01-05\nAudit,2091-02-07\nAudit,2090-02-09\n";
    stage.write("staff/calendar.csv", format!("Event,Date\n{events}"));
    stage.write(
        "staff/rota.csv",
        "Duty from,Warden\n1 March 2090,Alder\n15 March 2090,Birch\n1 April 2090,Cedar\n",
    );
    stage.write(
        "staff/fees.csv",
        "From,To,Towing fee\n2001-01-01,2009-12-31,£41\n2010-01-01,2089-12-31,£47\n2090-01-01,2099-12-31,£55\n",
    );
    assert_has(&stage.reply("What is the towing fee?").await, &["£47"], &["£41", "£55"]);
    assert_has(
        &stage.reply("When is the next audit?").await,
        &["2090"],
        &["2089", "2091", "2021"],
    );
    assert_has(
        &stage.reply("When was the last audit?").await,
        &["2021"],
        &["2019", "2090"],
    );
    assert_has(
        &stage.reply("Who is the warden on 20 March 2090?").await,
        &["Birch"],
        &["Alder", "Cedar"],
    );
}

#[tokio::test]
async fn a_wide_row_gives_the_cell_that_was_asked_for_and_its_note() {
    let stage = Stage::new().await;
    stage.write(
        "staff/lockers.csv",
        "Size,North,South,East,West,Note\nSmall,£11,£12,£13,£14,Key deposit extra\nLarge,£21,£22,£23,£24,\n",
    );
    assert_has(
        &stage.reply("How much is a small locker in the East?").await,
        &["Size: Small; …; East: £13; …; Note: Key"],
        &["£12"],
    );
}

#[tokio::test]
async fn a_figure_about_the_asker_changes_only_an_answer_that_depends_on_it() {
    let stage = Stage::new().await;
    stage.write("staff/leave.md", "Study leave is 5 days a year.");
    stage.write("staff/pension.md", "The pension match is 4% for pay up to 40,000.");
    let plain = stage.reply("How long is study leave?").await;
    assert_has(&plain, &["**Study leave"], &[]);
    assert_eq!(
        stage.reply("How long is study leave on a salary of 52750?").await,
        plain
    );
    assert_has(
        &stage.reply("What is the pension match on a salary of 52750?").await,
        &["4%"],
        &["**"],
    );
}

#[tokio::test]
async fn a_figure_that_measures_something_else_picks_no_band() {
    let stage = Stage::new().await;
    stage.write("staff/signing.csv", SIGNING);
    stage.write(
        "staff/leave.csv",
        "Service,Annual leave\n0 to 4 years,25 days\n5 years or more,30 days\n",
    );
    for (question, rows) in [
        ("How much annual leave on a salary of 52750?", ["25 days", "30 days"]),
        ("How much annual leave if I work 3 days?", ["25 days", "30 days"]),
        ("Who signs order 48213?", ["Buyer", "Director"]),
    ] {
        assert_has(&stage.reply(question).await, &rows, &["**"]);
    }
}
