//! Lists of documents, comparisons, and what changed between versions.

use crate::{
    sample::*,
    stage::{PERSONAL, Stage, only},
};

on_both_back_ends!(a_list_counts_only_what_may_be_read_and_goes_on_with_more);

const CHANGES: &str = "What changed in the parking policy?";

fn write_versions(stage: &Stage) {
    stage.write(
        "staff/Parking policy 2021.md",
        "# Parking policy 2021\n\n## Permits\n\nPlease display your permit at all times. A permit costs 20 euros a month. The gate hours are 6 to 22.\n\n\
         Motorcycles park behind the workshop.\n",
    );
    stage.write(
        "staff/Parking policy 2024.md",
        "# Parking policy 2024\n\n## Permits\n\nAlways display your permit at all times. A permit costs 35 euros a month. The gate hours are 6 to 22.\n\n\
         ## Charging\n\nElectric cars charge free of cost.\n",
    );
}

async fn a_list_counts_only_what_may_be_read_and_goes_on_with_more(mut stage: Stage) {
    for name in [
        "Attic", "Boiler", "Cellar", "Dock", "Exit", "Forge", "Garage", "Hoist", "Ice", "Jetty", "Kiln",
    ] {
        stage.write(
            &format!("staff/{name} safety checklist.md"),
            format!("Inspect the {name}."),
        );
    }
    stage.write("staff/finance/Vault safety checklist.md", "Count the bars.");
    stage.serve().await;
    let ask = async |person, text| only(stage.ask(person, PERSONAL, text).await);
    let first = ask(ENGINEER, "List all our safety checklists").await;
    assert_has(first.text(), &["I found 11 documents", "Attic"], &["Kiln", "Travel"]);
    assert_eq!(first.citations().len(), 9);
    assert_has(
        ask(ENGINEER, "more").await.text(),
        &["Kiln", "That is all"],
        &["Attic", "Vault"],
    );
    assert_has(
        ask(ACCOUNTANT, "List all our safety checklists").await.text(),
        &["I found 12 documents"],
        &[],
    );
    assert_has(
        ask(GUEST, "Which documents do you have?").await.text(),
        &["one document", WIFI.title],
        &["safety"],
    );
}

#[tokio::test]
async fn an_old_version_is_listed_under_the_one_in_force() {
    let stage = Stage::new().await;
    write_versions(&stage);
    let listed = stage.reply("Which parking policies do we have?").await;
    assert_has(
        &listed,
        &["\n- Parking policy 2024 (", "\n    - Parking policy 2021 (superseded)"],
        &[],
    );
    assert_has(
        &stage.reply("What have we got on parking?").await,
        &["\n- Parking policy 2024 ("],
        &[],
    );
}

#[tokio::test]
async fn changed_figures_come_first_and_both_versions_are_cited() {
    let stage = Stage::new().await;
    write_versions(&stage);
    let answer = stage.answer(None, CHANGES).await;
    let text = answer["text"].as_str().unwrap();
    let places = [
        "costs **20** euros",
        "costs **35** euros",
        "New section: Charging",
        "Removed: Motorcycles",
        "**Always**",
    ]
    .map(|part| text.find(part).unwrap_or_else(|| panic!("no {part} in {text}")));
    assert!(places.is_sorted(), "{text}");
    assert_eq!(answer["citations"].as_array().unwrap().len(), 2);
    assert_eq!(stage.reply("What's different in the new parking policy?").await, text);
    let same = stage.reply("Did the gate hours change in the parking policy?").await;
    assert_has(&same, &["Unchanged: The gate hours are 6 to 22."], &["euros"]);
    assert_has(
        &stage
            .reply("What changed about motorcycles in the parking policy?")
            .await,
        &["Motorcycles"],
        &["euros"],
    );
}

#[tokio::test]
async fn a_version_that_may_not_be_read_is_as_if_it_were_not_there() {
    let stage = Stage::new().await;
    stage.configure("\"finance\"", "'*2021.md'\noptional = true");
    write_versions(&stage);
    assert_has(
        &stage.answer(Some(ACCOUNTANT), CHANGES).await.to_string(),
        &["**20**"],
        &[],
    );
    let hidden = stage.answer(Some(ENGINEER), CHANGES).await;
    std::fs::remove_file(stage.path("staff/Parking policy 2021.md")).unwrap();
    assert_has(
        hidden["text"].as_str().unwrap(),
        &["no other version of Parking policy 2024"],
        &[],
    );
    assert_eq!(hidden["text"], stage.answer(Some(ENGINEER), CHANGES).await["text"]);
}

#[tokio::test]
async fn each_side_has_its_own_words_or_is_said_to_be_silent() {
    let stage = Stage::new().await;
    stage.write(
        "staff/Oak Roofing.md",
        "# Oak Roofing\n\nThe notice period is 30 days.\n\nThe warranty lasts two years.",
    );
    stage.write(
        "staff/Elm Water.md",
        "# Elm Water\n\nThe notice period is 90 days.\n\nMeters are read in May.",
    );
    let both = stage
        .reply("Compare the notice period of Oak Roofing and Elm Water")
        .await;
    let places = ["*Oak Roofing*", "30 days", "*Elm Water*", "90 days"].map(|part| both.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{both}");
    assert_has(
        &stage.reply("Compare Oak Roofing and Elm Water on warranty").await,
        &["two years", "nothing on that for Elm Water"],
        &["90 days", "Meters"],
    );
}
