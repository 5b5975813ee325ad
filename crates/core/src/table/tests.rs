use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::civil::date;
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

/// Cells are parted by `|`, and the first line is the header.
fn table(text: &str) -> Table {
    let mut lines = text.lines().map(|line| line.split('|').map(str::trim).collect_vec());
    let header = lines.next().unwrap();
    let mut builder = TableBuilder::default();
    for cells in lines {
        let filled = cells.into_iter().enumerate().filter(|(_, text)| !text.is_empty());
        builder.add_row(filled.map(|(place, text)| (place, text, None)));
    }
    builder.finish(|place| header[place].to_owned()).unwrap()
}

fn total(function: Function, column: &str, filters: Vec<Filter>) -> Query {
    Query {
        filters,
        operation: Operation::Total(Measure::Of(function, column.into())),
    }
}

fn filter(column: &str, test: Test) -> Filter {
    Filter {
        column: column.into(),
        test,
    }
}

fn sums(text: &str) -> Vec<(f64, String)> {
    let outcome = table(text).run(&total(Function::Sum, "Cost", vec![]), 0..9).unwrap();
    let figures = outcome.lines.into_iter().filter_map(|line| line.figure);
    figures.map(|figure| (figure.amount, figure.unit)).collect()
}

#[test]
fn a_first_and_a_last_name_are_one_column() {
    let people = table("Surname|first_name|Cost\nOak|Ann|1\nElm|Ann|2\n||4\nOak|Ann|8");
    let names = people.columns[0].values().iter().map(|value| &value.text);
    assert_eq!(names.collect_vec(), ["Ann Oak", "Ann Elm"]);
    assert_eq!((people.columns.len(), people.rows()), (2, 4));
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (cells, sum, unit) in [
        ("$1,200.50;($200.25);$ 3", 1003.25, "$"),
        ("1.200,50 €;12,5 €;EUR 7", 1220.0, "€"),
        ("1.250;800", 2050.0, ""),
        ("1.250;0.5", 1.75, ""),
        ("1,250;800", 2050.0, ""),
        ("1 250;-50;−100;100-", 1000.0, ""),
        ("100,-;1.200,-;-50,-", 1250.0, ""),
        ("CHF 100.-;CHF 1'200.-", 1300.0, "CHF"),
        ("£1.5m;£250k", 1_750_000.0, "£"),
        ("1 day;3 days", 4.0, "days"),
        ("12%;.5%", 12.5, "%"),
        ("1,00,000;5", 100_005.0, ""),
        ("1.5E+03;25", 1525.0, ""),
        ("6.125;6.375;7", 19.5, ""),
        ("$900M;$1.2B;$5MM", 2_105_000_000.0, "$"),
        ("$50/hr;$5/hr", 55.0, "$/hr"),
        ("$100 CAD;CAD 1", 101.0, "CAD"),
    ] {
        let rows = cells.split(';').map(|cell| format!("x|{cell}")).join("\n");
        assert_eq!(sums(&format!("Item|Cost\n{rows}")), [(sum, unit.to_owned())], "{cells}");
    }
}

#[test]
fn codes_are_text() {
    let codes = table("Ref|Zip|Part|Clause\nINV-1042|10115|00123|1.2.10\nINV-1043|20095|00124|1.2.11");
    assert!(codes.columns.iter().all(|column| column.kind == ColumnKind::Text));
}

#[test]
fn rows_that_add_up_others_are_left_out() {
    let labelled = "Item|Cost\nA|10\nB|20\nTotal North|30\nTotal Energies|5\nSubtotal|5\nGrand total|35";
    assert_eq!(sums(labelled), [(35.0, String::new())]);
    assert_eq!(table(labelled).total_rows, 3);
    assert_eq!(sums("Item|Cost\nA|10\nB|20\n|30"), [(30.0, String::new())]);
    assert_eq!(sums("Item|Cost\nA|10\nB|20\nC|30"), [(60.0, String::new())]);
    let nested = "Item|Cost\nA|1\nLeeds total|1\nB|2\nYork total|2\nNorth total|3\nC|10\nBath total|10\nD|20\nDover total|20\nSouth total|30";
    assert_eq!(sums(nested), [(33.0, String::new())]);
    assert_eq!(
        sums("Rating|Cost\nGood|1\nAverage|2\nPoor|4\nTotal|7\nAverage|2"),
        [(7.0, String::new())]
    );
}

#[test]
fn rows_with_nothing_in_a_filter_s_column_are_reported() {
    let blocks = table("Region|Item|Cost\nNorth|A|1\n|B|2\nSouth|C|4");
    let north = total(
        Function::Sum,
        "Cost",
        vec![filter("Region", Test::Is(vec!["North".into()]))],
    );
    assert_eq!(blocks.run(&north, 0..1).unwrap().left_out, [("Region".to_owned(), 1)]);
}

#[test]
fn units_are_never_added_to_each_other() {
    let each = [(15.0, "$".to_owned()), (7.0, "€".to_owned())];
    assert_eq!(sums("Item|Cost\nA|$10\nB|€7\nC|$5"), each);
    let named = "Item|Cost|Currency\nA|10|USD\nB|7|EUR\nC|5|USD";
    assert_eq!(sums(named), each);
    let hours = table("Hours|Unit\n3|Sales\n4|HR").run(&total(Function::Sum, "Hours", vec![]), 0..9);
    assert_eq!(hours.unwrap().all_lines, 1);
    let dear = total(
        Function::Sum,
        "Cost",
        vec![filter("Cost", Test::Number(Comparison::Above, 6.0))],
    );
    assert_eq!(table(named).run(&dear, 0..9), Err(Obstacle::MixedUnits("Cost".into())));
}

#[test]
fn a_date_that_may_be_two_days_is_compared_only_by_its_year() {
    let since = |day| {
        total(
            Function::Sum,
            "Cost",
            vec![filter("Paid", Test::Date(Comparison::AtLeast, day))],
        )
    };
    let unclear = table("Paid|Cost\n3/4/2026|1\n5/6/2025|2");
    assert_eq!(
        unclear.run(&since(date(2026, 4, 1)), 0..9),
        Err(Obstacle::AmbiguousDates("Paid".into()))
    );
    assert_eq!(unclear.run(&since(date(2026, 1, 1)), 0..9).unwrap().rows, 1);
    for (other, rows) in [("25/6/2026", 2), ("6/25/2026", 1)] {
        let told = table(&format!("Paid|Cost\n3/4/2026|1\n{other}|2"));
        assert_eq!(told.run(&since(date(2026, 4, 1)), 0..9).unwrap().rows, rows);
    }
}

#[test]
fn a_workbook_s_rounded_cells_add_up_as_it_stores_them() {
    let mut builder = TableBuilder::default();
    for name in ["A", "B", "C"] {
        builder.add_row([(0, name, None), (1, "$1", Some(Exact::Number(1.4)))]);
    }
    builder.add_row([(0, "D", None), (1, "$5", Some(Exact::Number(-5.0)))]);
    let rounded = builder.finish(|place| ["Item", "Cost"][place].into()).unwrap();
    let outcome = rounded.run(&total(Function::Sum, "Cost", vec![]), 0..1).unwrap();
    assert_eq!(outcome.lines[0].figure.as_ref().unwrap().amount, -0.8);
}

#[derive(Clone, Debug)]
struct Row {
    site: &'static str,
    cents: Option<i64>,
    day: i8,
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let site = proptest::sample::select(vec!["Leeds", "LEEDS", "Köln", "koln", "Oslo", ""]);
    let cents = proptest::option::weighted(0.9, prop_oneof![-3i64..3, -500_000i64..5_000_000]);
    let row = (site, cents, 1i8..=28).prop_map(|(site, cents, day)| Row { site, cents, day });
    proptest::collection::vec(row, 0..40).prop_map(|mut rows| {
        // Every column has a value, and every day that is asked for is in range.
        rows.extend([1, 28].map(|day| Row {
            site: "Oslo",
            cents: Some(150),
            day,
        }));
        rows
    })
}

fn written(rows: &[Row], is_german: bool) -> Table {
    let cost = |cents: i64| {
        let thousands = cents.abs() / 100_000;
        let (sign, rest, fraction) = (
            if cents < 0 { "-" } else { "" },
            cents.abs() / 100 % 1000,
            cents.abs() % 100,
        );
        match (thousands, is_german) {
            (0, false) => format!("{sign}${rest}.{fraction:02}"),
            (_, false) => format!("{sign}${thousands},{rest:03}.{fraction:02}"),
            (0, true) => format!("{sign}{rest},{fraction:02} €"),
            (_, true) => format!("{sign}{thousands}.{rest:03},{fraction:02} €"),
        }
    };
    let line = |(number, row): (usize, &Row)| {
        let day = if is_german {
            format!("{:02}.03.2026", row.day)
        } else {
            format!("3/{}/2026", row.day)
        };
        format!(
            "R{number}|{}|{}|{day}",
            row.site,
            row.cents.map(cost).unwrap_or_default()
        )
    };
    table(&format!(
        "Name|Site|Cost|Paid\n{}",
        rows.iter().enumerate().map(line).join("\n")
    ))
}

fn naive(function: Function, rows: &[&Row]) -> f64 {
    let cents = rows.iter().filter_map(|row| row.cents).sorted().collect_vec();
    let sum = cents.iter().sum::<i64>() as f64;
    match function {
        Function::Distinct => cents.iter().unique().count() as f64,
        Function::Sum => sum / 100.0,
        Function::Average => sum / 100.0 / cents.len() as f64,
        Function::Median => (cents[(cents.len() - 1) / 2] + cents[cents.len() / 2]) as f64 / 200.0,
        Function::Lowest => cents[0] as f64 / 100.0,
        Function::Highest => cents[cents.len() - 1] as f64 / 100.0,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(36), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn queries_agree_with_a_naive_computation(
        rows in rows(),
        is_german: bool,
        function in proptest::sample::select(vec![
            Function::Distinct, Function::Sum, Function::Average, Function::Median, Function::Lowest, Function::Highest,
        ]),
        not_in_leeds: bool,
        least in proptest::option::of(-2i64..150),
        last_day in 1i8..=28,
        places in 1usize..4,
    ) {
        let table = written(&rows, is_german);
        let mut filters = vec![filter("Paid", Test::Date(Comparison::AtMost, date(2026, 3, last_day)))];
        filters.extend(not_in_leeds.then(|| filter("Site", Test::IsNot(vec!["leeds".into()]))));
        filters.extend(least.map(|cents| filter("Cost", Test::Number(Comparison::AtLeast, cents as f64 / 100.0))));
        let run = |operation| table.run(&Query { filters: filters.clone(), operation }, 0..99).unwrap();
        let amount = |line: &OutcomeLine| line.figure.as_ref().unwrap().amount;
        let passing = rows.iter().filter(|row| {
            row.day <= last_day
                && !(not_in_leeds && row.site.eq_ignore_ascii_case("leeds"))
                && least.is_none_or(|least| row.cents.is_some_and(|cents| cents >= least))
        });
        let passing = passing.collect_vec();
        prop_assert_eq!(amount(&run(Operation::Total(Measure::Rows)).lines[0]), passing.len() as f64);

        let priced = passing.into_iter().filter(|row| row.cents.is_some()).collect_vec();
        let measure = Measure::Of(function, "Cost".into());
        let all = run(Operation::Total(measure.clone()));
        prop_assert!((amount(&all.lines[0]) - naive(function, &priced)).abs() < 1e-6);
        prop_assert_eq!(all.rows, priced.len());

        let by = Grouping { column: "Site".into(), period: None };
        let groups = run(Operation::Groups { by, measure, ranking: None });
        let found: BTreeMap<_, _> = groups.lines.iter().map(|line| (crate::text::fold(&line.cells[0]), amount(line))).collect();
        let expected = priced.iter().copied().filter(|row| !row.site.is_empty()).into_group_map_by(|row| crate::text::fold(row.site));
        prop_assert_eq!(groups.lines.len(), expected.len());
        for (site, rows) in expected {
            prop_assert!((found[&site] - naive(function, &rows)).abs() < 1e-6);
        }

        let ranking = Ranking { order: Order::HighestFirst, places };
        let top = run(Operation::Ranked { columns: vec!["Name".into()], by: "Cost".into(), ranking });
        let cents_of = |line: &OutcomeLine| rows[line.cells[0].trim_start_matches('R').parse::<usize>().unwrap()].cents;
        let leads = |row: &&&Row| priced.iter().filter(|other| other.cents > row.cents).count() < places;
        let leading = priced.iter().filter(leads).map(|row| row.cents).sorted().rev().collect_vec();
        prop_assert_eq!(top.lines.iter().map(cents_of).collect_vec(), leading);
    }

    #[test]
    fn any_cells_make_a_table_that_can_be_stored(cells in proptest::collection::vec("[-0-9.,:/ $€%(kmé]{1,12}", 1..12)) {
        let built = table(&format!("A|B\n{}", cells.iter().map(|cell| format!("x|{cell}")).join("\n")));
        let stored: Table = serde_json::from_str(&serde_json::to_string(&built).unwrap()).unwrap();
        prop_assert_eq!(stored.rows(), cells.len());
    }
}
