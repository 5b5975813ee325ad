use citewell_core::{
    document::Document,
    table::{Table, TableBuilder},
};
use itertools::Itertools;
use proptest::{prelude::*, test_runner::RngSeed};

use super::{reading, schema::Schema};

const ORDERS: &str = "Order|Customer|Region|Placed|Quantity|Amount|Amount type|Paid|Stage|Owner
A1|Oak Roofing|North|2024-01-05|2|£100|Net|Yes|Won|Tom Ash
A2|Elm Water|South|2024-02-10|5|£250|Net|No|Lost|Tom Elm
A3|Oak Roofing|South|2024-02-20|1|£400|Gross|Yes|Won|Kim Oak
A4|Ash Glass|North|2024-03-01|8|£50|Net|Yes|Out|Tom Ash
A5|Oak Roofing|East|2024-03-15|4|£200|Net|No|Lost|Kim Oak";

fn orders() -> Table {
    let mut lines = ORDERS.lines().map(|line| line.split('|').collect_vec());
    let header = lines.next().unwrap();
    let mut builder = TableBuilder::default();
    for cells in lines {
        builder.add_row(cells.into_iter().enumerate().map(|(place, text)| (place, text, None)));
    }
    builder.finish(|place| header[place].to_owned()).unwrap()
}

/// The outcome of each way to read the last question: each line's first cell and figure.
fn outcomes(chain: &[&str]) -> Vec<String> {
    let table = orders();
    let document = Document {
        path: "Sales/orders.csv".into(),
        ..Document::new("staff", "orders")
    };
    let queries = reading::read(chain, &Schema::new(&table, &document)).queries;
    let outcomes = queries.iter().filter_map(|query| table.run(query, 0..9).ok());
    let written = outcomes.map(|outcome| {
        let mut lines = outcome.lines.into_iter().map(|line| {
            let figure = line.figure.map(|figure| figure.amount.to_string());
            line.cells.into_iter().take(1).chain(figure).join(" ")
        });
        lines.join(", ")
    });
    written.collect()
}

#[test]
fn the_words_give_the_operation_and_its_filters() {
    for (question, expected) in [
        ("What is the total amount in the North region?", "150"),
        ("total amount for oak roofing in February 2024", "400"),
        ("average quantity", "4"),
        ("median amount", "200"),
        ("How many orders are over £200?", "2"),
        ("How many orders are between £100 and £250?", "3"),
        ("total amount for January to February 2024", "750"),
        ("How many orders were won in the North?", "1"),
        ("How many orders are out?", "1"),
        ("How many orders have an amount above -100?", "5"),
        ("How many orders have a quantity above 4.125?", "2"),
        ("How many orders are not paid?", "2"),
        ("How many orders are in North or East?", "3"),
        ("How many orders are outside the South?", "3"),
        ("How many orders were placed before March 2024?", "3"),
        ("How many different customers are there?", "3"),
        ("Which customer has the most orders?", "Oak Roofing 3"),
        ("Which region has the most amount?", "South 650"),
        ("top 2 customers by amount", "Oak Roofing 700, Elm Water 250"),
        ("Which order has the lowest amount?", "A4"),
        ("total amount by month", "2024-01 100, 2024-02 650, 2024-03 250"),
        ("List the orders with a quantity of 5 or more", "A2, A4"),
    ] {
        assert_eq!(outcomes(&[question]), [expected], "{question}");
    }
}

#[test]
fn a_word_that_is_not_understood_stops_the_calculation() {
    for question in [
        "What is the total amount in the West?",
        "What is the total amount of cancelled orders?",
        "What is the average discount?",
        "How many orders can I place?",
        "How many orders are over $200?",
        "average amount per head",
        "What is the amount?",
        "Who ordered the most?",
    ] {
        assert_eq!(outcomes(&[question]), [""; 0], "{question}");
    }
}

#[test]
fn two_people_with_one_first_name_are_two_readings() {
    assert_eq!(outcomes(&["total amount for Tom"]), ["150", "250"]);
}

#[test]
fn a_follow_up_keeps_what_it_does_not_change() {
    assert_eq!(outcomes(&["total amount in the North", "and in the South?"]), ["650"]);
    let chain = ["How many orders are from Oak Roofing?", "How many of them are paid?"];
    assert_eq!(outcomes(&chain), ["2"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(300) })]

    #[test]
    fn no_unknown_word_is_passed_over(
        before in "((how many|total|top|3|by|not|or|over|£200|amount|orders|North|customer|in|May|the|month) ){0,6}",
        after in "( (highest|average|per|paid|region|below|quantity|2024|and|between|Oak|which)){0,5}",
    ) {
        outcomes(&[&format!("{before}{after}")]);
        prop_assert_eq!(outcomes(&[&format!("{before}refunded{after}")]), [""; 0]);
    }
}
