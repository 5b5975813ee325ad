//! Copilot's way in: MCP, REST and the app package.

use serde_json::{Value, json};

use crate::{
    cloud::identity::{amended, sign, user_claims},
    sample::*,
    stage::Stage,
};

fn token(person: Person) -> String {
    sign(0, "first", &user_claims(person))
}

async fn post(stage: &Stage, path: &str, token: &str, body: Value) -> reqwest::Response {
    let request = stage
        .http
        .post(format!("{}{path}", stage.server().url))
        .bearer_auth(token)
        .json(&body);
    request
        .header("host", "citewell.example.com")
        .header("accept", "application/json")
        .send()
        .await
        .unwrap()
}

async fn mcp(stage: &Stage, person: Person, method: &str, params: Value) -> Value {
    let reply = post(
        stage,
        "/mcp",
        &token(person),
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }),
    )
    .await;
    reply.json::<Value>().await.unwrap()["result"].take()
}

pub async fn tool(stage: &Stage, person: Person, name: &str, arguments: Value) -> Value {
    mcp(
        stage,
        person,
        "tools/call",
        json!({ "name": name, "arguments": arguments }),
    )
    .await["structuredContent"]
        .take()
}

#[tokio::test]
async fn a_language_models_answer_is_the_same_as_in_teams() {
    let stage = Stage::with_model(|_| {}).await;
    stage
        .world()
        .script
        .quotes("full", &[WIFI.text])
        .writes(&[("It is Heliotrope.", 1)]);
    let reply = tool(&stage, ENGINEER, "ask_question", json!({ "question": WIFI.question })).await;
    let post = crate::stage::only(stage.ask(ENGINEER, crate::stage::PERSONAL, WIFI.question).await);
    assert_eq!(reply["answer"], post.text());
    assert_has(post.text(), &["It is Heliotrope.", WIFI.text], &[]);
}

#[tokio::test]
async fn a_calculation_is_the_answer_and_one_that_cannot_be_done_is_a_note() {
    let mut stage = Stage::new().await;
    stage.write("staff/parts.csv", STOCK);
    stage.serve().await;
    let ask = async |question| tool(&stage, ENGINEER, "ask_question", json!({ "question": question })).await;
    let sum = ask("What is the total stock in Leeds?").await;
    assert_has(
        sum["answer"].as_str().unwrap(),
        &["Sum of Stock where Depot is Leeds: 1,240"],
        &[],
    );
    assert_eq!(sum["results"][0]["title"], "parts");
    let refused = ask("What is the total weight in the parts sheet?").await;
    assert_eq!(
        (&refused["outcome"], &refused["answer"]),
        (&json!("no_answer"), &Value::Null)
    );
    assert_has(refused["note"].as_str().unwrap(), &["I can't calculate that"], &[]);
}

#[tokio::test]
async fn closest_passages_come_with_a_note_and_no_answer() {
    let stage = Stage::serving().await;
    let reply = tool(
        &stage,
        ENGINEER,
        "ask_question",
        json!({ "question": "How much do train tickets cost?" }),
    )
    .await;
    assert_eq!(
        [&reply["outcome"], &reply["answer"]],
        [&json!("no_answer"), &Value::Null]
    );
    assert!(
        reply["note"].is_string() && reply["results"][0]["title"] == TRAVEL.title,
        "{reply}"
    );
}

#[tokio::test]
async fn the_caller_gets_only_what_they_may_read_by_either_protocol() {
    let stage = Stage::serving().await;
    let question = json!({ "question": FORECAST.question });
    let reply = tool(&stage, ACCOUNTANT, "ask_question", question.clone()).await;
    assert_eq!(
        [&reply["results"][0]["labelId"], &reply["results"][0]["title"]],
        [&json!(FINANCE), &json!(FORECAST.title)]
    );
    assert_eq!(
        post(&stage, "/api/v1/ask", &token(ACCOUNTANT), question)
            .await
            .json::<Value>()
            .await
            .unwrap(),
        reply
    );
    assert_eq!(
        tool(
            &stage,
            ENGINEER,
            "search_documents",
            json!({ "query": "revenue forecast" })
        )
        .await,
        json!({ "outcome": "no_answer", "results": [] })
    );
    assert_eq!(
        stage
            .audit(&["--document", "finance/forecast.md"])
            .await
            .iter()
            .map(|entry| &entry["front"])
            .collect::<Vec<_>>(),
        ["rest", "mcp"]
    );
}

#[tokio::test]
async fn only_reporting_writes_and_it_tells_nothing_of_unreadable_documents() {
    let stage = Stage::serving().await;
    let listed = mcp(&stage, ENGINEER, "tools/list", json!({})).await;
    let hints: Vec<_> = listed["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["annotations"]["readOnlyHint"].clone())
        .collect();
    assert_eq!(hints, [true, true, false]);
    let id =
        tool(&stage, ACCOUNTANT, "search_documents", json!({ "query": "revenue" })).await["results"][0]["document"]
            .take();
    let report = async |person, id: &Value| {
        tool(
            &stage,
            person,
            "report_problem",
            json!({ "document": id, "comment": "Outdated." }),
        )
        .await
    };
    assert_eq!(
        report(ENGINEER, &id).await,
        report(ENGINEER, &json!(OTHER_TENANT)).await
    );
    assert_eq!(report(ACCOUNTANT, &id).await["outcome"], "reported");
    let reports = citewell::store::Store::open(&stage.config())
        .await
        .unwrap()
        .votes
        .complaints(0, 9)
        .await
        .unwrap();
    assert_eq!(
        reports.iter().map(|report| &report.sources[0].path).collect::<Vec<_>>(),
        ["finance/forecast.md"]
    );
}

#[tokio::test]
async fn only_a_users_token_for_this_api_is_taken() {
    let stage = Stage::serving().await;
    let with = |changes| sign(0, "first", &amended(user_claims(ENGINEER), changes));
    let ask = async |token: &str| post(&stage, "/api/v1/ask", token, json!({ "question": TRAVEL.question })).await;
    let version_one = with(
        json!({ "ver": "1.0", "iss": "https://issuer.example.com/", "azp": null, "appid": user_claims(ENGINEER)["azp"] }),
    );
    assert_eq!(ask(&version_one).await.status(), 200);
    let changes = [
        json!({ "scp": null }),
        json!({ "azp": CLIENT }),
        json!({ "tid": OTHER_TENANT }),
        json!({ "aud": TENANT }),
        json!({ "ver": "1.0" }),
        json!({ "exp": 1 }),
    ];
    for token in changes
        .map(with)
        .into_iter()
        .chain([stage.token.clone(), sign(1, "first", &user_claims(ENGINEER))])
    {
        let reply = ask(&token).await;
        assert!([401, 403].contains(&reply.status().as_u16()));
        assert!(
            reply.headers()["www-authenticate"]
                .to_str()
                .unwrap()
                .contains("/.well-known/oauth-protected-resource/mcp")
        );
    }
}

#[tokio::test]
async fn the_package_holds_the_bot_and_with_a_reference_the_agent() {
    let stage = Stage::new().await;
    let bot = stage.package(&[]).await;
    assert!(!bot.contains_key("plugin.json") && bot["manifest.json"]["bots"][0]["botId"] == CLIENT.to_string());
    stage
        .run(&["package", "--only", "agent"])
        .await
        .fails(2, &["auth_reference_id"]);
    stage.configure("[teams]", "[copilot]\nauth_reference_id = 'reference'\n[teams]");
    let both = stage.package(&[]).await;
    assert_eq!(
        both["plugin.json"]["functions"][2]["capabilities"]["confirmation"]["title"],
        "[[report_title]]"
    );
    assert!(
        ["en", "es", "fr", "de"]
            .iter()
            .all(|tag| both[&format!("{tag}.json")]["localizationKeys"]["report_title"].is_string())
    );
    let api = stage.package(&["--only", "agent", "--plugin", "api"]).await;
    assert!(
        api["manifest.json"]["bots"].is_null()
            && api["openapi.json"]["paths"]["/api/v1/reports"]["post"]["x-openai-isConsequential"] == true
    );
    stage.configure("[microsoft]", "[microsoft]\ncloud = 'gcc-high'");
    assert!(!stage.package(&[]).await.contains_key("plugin.json"));
}

#[tokio::test]
async fn only_an_app_registration_is_named_for_resource_specific_permissions() {
    let stage = Stage::new().await;
    let has_blocks = async || {
        let manifest = &stage.package(&[]).await["manifest.json"];
        ["webApplicationInfo", "authorization"].map(|block| manifest[block].is_object())
    };
    assert_eq!(has_blocks().await, [true; 2]);
    stage.configure("[microsoft]", "[microsoft]\ncredential = 'managed-identity'");
    assert_eq!(has_blocks().await, [false; 2]);
}

#[tokio::test]
async fn an_operator_rewords_a_prompt_and_is_told_of_each_slip() {
    let stage = Stage::new().await;
    stage.configure(
        "[teams]",
        "[copilot]\nauth_reference_id = 'reference'\n[package]\nlanguages = 'words'\n[teams]",
    );
    let reword = |file: &str, key: &str, text: &str| {
        stage.write(
            &format!("words/{file}"),
            json!({ "localizationKeys": { key: text } }).to_string(),
        )
    };
    for (key, text, words) in [
        ("report_titel", "Melden?", "not a key"),
        ("plugin_name", "Ein viel zu langer Name dafür", "shorten it to 20"),
    ] {
        reword("de.json", key, text);
        stage.run(&["package"]).await.fails(2, &["de.json", key, words]);
    }
    reword("de.json", "report_title", "Melden?");
    assert_eq!(
        stage.package(&[]).await["de.json"]["localizationKeys"]["report_title"],
        "Melden?"
    );
    reword("it.json", "report_title", "Segnalare?");
    stage.run(&["package"]).await.fails(2, &["it.json", "is missing"]);
}
