//! The bot under an organisation's own name, and questions in other languages than the documents.

use std::io::Read;

use serde_json::Value;

use crate::{
    sample::*,
    stage::{PERSONAL, Stage, only},
};

const BOT: &str = "[bot]\nname = 'Ask *Larkspur*'\nwelcome = 'Ask me about <HR>.'\nexamples = ['How do I book leave?']\ncontact = 'Reception'
    [bot.de]\nname = 'Frag Larkspur'\nexamples = ['Wie buche ich Urlaub?']\ncontact = 'den Empfang'\n[labels]";

async fn said(stage: &Stage, locale: &str, text: Option<&str>) -> String {
    let mut activity = stage.activity(ENGINEER, PERSONAL, text.unwrap_or_default());
    activity["locale"] = locale.into();
    if text.is_none() {
        (activity["type"], activity["action"]) = ("installationUpdate".into(), "add".into());
    }
    only(stage.send(&activity).await).text().to_owned()
}

#[tokio::test]
async fn it_speaks_under_its_own_name_in_each_language_and_makes_up_no_example() {
    let stage = Stage::serving().await;
    assert_has(&said(&stage, "en", None).await, &["**Citewell**"], &["?"]);
    stage.configure("[labels]", BOT);
    stage
        .until("the new name", async || stage.log().contains("is in force"))
        .await;
    assert_has(
        &said(&stage, "en-GB", None).await,
        &[r"**Ask \*Larkspur\***", "&lt;HR&gt;", "- How do I book leave?"],
        &["Citewell"],
    );
    assert_has(
        &said(&stage, "de-DE", None).await,
        &["Frag Larkspur", "- Wie buche ich Urlaub?"],
        &[],
    );
    assert_has(
        &said(&stage, "fr", Some("aide")).await,
        &["- How do I book leave?"],
        &[],
    );
    assert_has(&said(&stage, "de", Some("Zeppeline?")).await, &["den Empfang"], &[]);
    assert_has(
        &said(&stage, "de", Some("Hallo Frag Larkspur!")).await,
        &["Hallo"],
        &["Empfang"],
    );
}

#[tokio::test]
async fn the_package_has_its_name_icons_and_starters() {
    let stage = Stage::new().await;
    stage.configure(
        "[labels]",
        &BOT.replace(
            "[bot]",
            "[copilot]\nauth_reference_id = 'x'\n[bot]\ncolor_icon = 'own.png'",
        ),
    );
    stage.write("own.png", include_bytes!("../../../appPackage/outline.png"));
    stage.run(&["package"]).await.fails(2, &["`color_icon`", "192 by 192"]);
    let icon = [&include_bytes!("../../../appPackage/color.png")[..], b"ours"].concat();
    stage.write("own.png", &icon);
    stage.run(&["package"]).await.ok();
    let mut package = zip::ZipArchive::new(std::fs::File::open(stage.path("citewell.zip")).unwrap()).unwrap();
    let mut read = |name: &str| {
        let mut bytes = Vec::new();
        package.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    };
    assert_eq!(read("color.png"), icon);
    let [manifest, german] =
        ["manifest.json", "de.json"].map(|name| serde_json::from_slice::<Value>(&read(name)).unwrap());
    assert_eq!(manifest["name"]["short"], "Ask *Larkspur*");
    assert_eq!(
        manifest["bots"][0]["commandLists"][1]["commands"][1]["prompt"],
        "How do I book leave?"
    );
    assert_eq!(
        german["bots[0].commandLists[0].commands[1].prompt"],
        "Wie buche ich Urlaub?"
    );
    assert_has(&german.to_string(), &["Frag Larkspur"], &["Citewell"]);
}

#[tokio::test]
async fn a_question_in_another_language_is_told_in_that_language_which_one_to_use() {
    let stage = Stage::serving().await;
    for (question, advice) in [
        (
            "Über welche Agentur werden die Zugfahrkarten gebucht?",
            "Die Dokumente sind auf Englisch",
        ),
        ("¿Quién aprueba los billetes de tren?", "Los documentos están en inglés"),
        ("Chi approva i biglietti del treno?", "The documents are in English"),
    ] {
        assert_has(&said(&stage, "en", Some(question)).await, &[advice], &[]);
    }
    assert_has(
        &said(&stage, "de", Some("Is the La Paz office on Avenida del Sol?")).await,
        &[],
        &["Englisch", "inglés"],
    );
}

#[tokio::test]
#[ignore = "fetches the multilingual models"]
async fn with_the_multilingual_models_other_languages_find_the_english_passage() {
    let stage = Stage::new().await;
    stage.configure("\"keyword\"", "'local'\nmodels = 'multilingual'\njudge = 'none'");
    for question in [
        "Wer genehmigt die Zugtickets?",
        "¿Quién aprueba los billetes de tren?",
        "Qui approuve les billets de train ?",
    ] {
        assert_has(&stage.reply(question).await, &["team lead"], &["in English"]);
    }
}
