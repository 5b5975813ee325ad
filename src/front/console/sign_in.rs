//! The two ways in: a link from `citewell console` that works once, and Microsoft Entra. Both end in a cookie.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, bail, ensure};
use axum::{
    extract::{Form, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use citewell_core::{
    id::{self, Fingerprint},
    text,
};
use maud::{Markup, html};
use serde::Deserialize;

use super::{
    Console, Shared,
    page::{Page, notice},
    session::Session,
};
use crate::{
    front::web,
    microsoft::Attempt,
    store::{ConsoleToken, ConsoleTokens, Front, NewEntry, Outcome, SignedIn},
};

const ATTEMPT_COOKIE: &str = "citewell_attempt";
const ATTEMPT_SECONDS: u64 = 600;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Link {
    pass: String,
    /// New each time that the page is drawn. A second press has the same one, and so gets the same session.
    visit: Option<String>,
}

pub async fn sign_in_link(tokens: &ConsoleTokens, mut address: SocketAddr) -> Result<String> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!(
        "http://{address}/sign-in?pass={}",
        tokens.issue_token(ConsoleToken::Link, None).await?
    ))
}

/// Only the button spends the link, so that a preview in a chat or a terminal doesn't.
pub(super) async fn offer(State(console): Shared, Query(link): Query<Link>) -> Page {
    if link.pass.is_empty() {
        return Ok(signed_out(&console, "The console needs a sign-in."));
    }
    let form = html! {
        p.lede { "The console shows confidential text. What you rehearse, export or recall goes into the audit." }
        form method="post" action="/sign-in" {
            input type="hidden" name="pass" value=(link.pass);
            input type="hidden" name="visit" value=(id::secret()?);
            button.primary autofocus { "Sign in" }
        }
    };
    Ok(notice(StatusCode::OK, "Citewell console", form))
}

pub(super) async fn by_link(State(console): Shared, headers: HeaderMap, Form(link): Form<Link>) -> Page {
    let store = &console.store;
    let visit = link.visit.map_or_else(id::secret, Ok)?;
    let session = Fingerprint::of(format!("{} {visit}", link.pass));
    let entry = NewEntry::of_action(Front::Console, Outcome::Operator, None, "signed in".into());
    store
        .console_tokens
        .redeem_link(&link.pass, session.as_str(), &entry)
        .await?;
    if store.console_tokens.session(session.as_str()).await?.is_none() {
        return Ok(signed_out(&console, "That link has expired or was used already."));
    }
    Ok((
        [(header::SET_COOKIE, session_cookie(&console, &headers, session.as_str()))],
        Redirect::to("/"),
    )
        .into_response())
}

pub(super) async fn begin(State(console): Shared, headers: HeaderMap) -> Page {
    let library = console.bot.library();
    let config = library.config();
    let Some(settings) = &config.console else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    // The cookie must be set for the host that Entra comes back to.
    if !web::is_for(&settings.url, &headers) {
        let how =
            html! { p.lede { "Signing in with Microsoft works at " a href=(settings.url) { (settings.url) } "." } };
        return Ok(notice(StatusCode::MISDIRECTED_REQUEST, "Sign in", how));
    }
    let (address, Attempt { state, verifier }) = console.entra.begin(library.tenant()?, settings)?;
    let cookie = attempt_cookie(&console, &headers, &format!("{state}.{verifier}"), ATTEMPT_SECONDS);
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(address.as_str())).into_response())
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Callback {
    state: String,
    code: String,
    error_description: Option<String>,
}

pub(super) async fn finish(State(console): Shared, headers: HeaderMap, Query(callback): Query<Callback>) -> Response {
    let spent = (header::SET_COOKIE, attempt_cookie(&console, &headers, "", 0));
    match admit(&console, &headers, callback).await {
        // A redirect would count as part of the visit from Entra, and be sent without the cookie.
        Ok(secret) => (
            AppendHeaders([
                spent,
                (header::SET_COOKIE, session_cookie(&console, &headers, &secret)),
                (header::REFRESH, "0; url=/".into()),
            ]),
            notice(
                StatusCode::OK,
                "Signed in",
                html! { a href="/" { "Go to the console" } },
            ),
        )
            .into_response(),
        Err(error) => (
            [spent],
            signed_out(&console, &format!("The sign-in failed, because {error:#}.")),
        )
            .into_response(),
    }
}

/// Gives the new session's secret.
async fn admit(console: &std::sync::Arc<Console>, headers: &HeaderMap, callback: Callback) -> Result<String> {
    let library = console.bot.library();
    let config = library.config();
    let settings = config.console.as_ref().context("[console] isn't configured")?;
    let (state, verifier) = cookie(headers, ATTEMPT_COOKIE)
        .split_once('.')
        .context("it took too long, or wasn't begun in this browser")?;
    if let Some(why) = callback.error_description.filter(|_| callback.state == state) {
        bail!("Microsoft Entra refused it: {}", text::shorten(&text::tidy(&why), 300));
    }
    let attempt = Attempt {
        state: state.into(),
        verifier: verifier.into(),
    };
    let claims = console
        .entra
        .finish(library.tenant()?, settings, &attempt, &callback.state, &callback.code)
        .await?;
    console
        .store
        .people
        .note_names(claims.name.map(|name| (claims.oid.to_string(), name)))
        .await?;
    let session = Session::of(console.clone(), SignedIn::As(claims.oid)).await?;
    let has_role = session.sections().next().is_some();
    session
        .record(
            if has_role {
                "signed in"
            } else {
                "was refused the console, having no role"
            }
            .into(),
        )
        .await?;
    ensure!(has_role, "you aren't in a group that has a role in the console");
    console
        .store
        .console_tokens
        .issue_token(ConsoleToken::Session, Some(claims.oid))
        .await
}

pub(super) async fn sign_out(State(console): Shared, headers: HeaderMap) -> Page {
    console
        .store
        .console_tokens
        .end_session(session_secret(&headers))
        .await?;
    Ok(Redirect::to("/").into_response())
}

pub(super) fn signed_out(console: &Console, why: &str) -> Response {
    notice(
        StatusCode::UNAUTHORIZED,
        "Sign in",
        html! { p.lede { (why) } (ways_in(console, false)) },
    )
}

pub(super) fn ways_in(console: &Console, in_a_new_tab: bool) -> Markup {
    html! {
        @if console.bot.library().config().console.is_some() {
            a.button.primary href="/sign-in/entra" target=[in_a_new_tab.then_some("_blank")] { "Sign in with Microsoft" }
        }
        p { "On the server, " code { "citewell console" } " prints a link that signs you in." }
    }
}

fn session_cookie(console: &Console, headers: &HeaderMap, secret: &str) -> String {
    let seconds = ConsoleToken::Session.lifetime().as_secs();
    format!(
        "{}={secret}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{}",
        session_name(headers),
        secure(console, headers)
    )
}

fn attempt_cookie(console: &Console, headers: &HeaderMap, value: &str, seconds: u64) -> String {
    format!(
        "{ATTEMPT_COOKIE}={value}; Path=/sign-in; Max-Age={seconds}; HttpOnly; SameSite=Lax{}",
        secure(console, headers)
    )
}

fn secure(console: &Console, headers: &HeaderMap) -> &'static str {
    let config = console.bot.library().config();
    let has_tls = config
        .console
        .as_ref()
        .is_some_and(|console| console.url.scheme() == "https" && web::is_for(&console.url, headers));
    if has_tls { "; Secure" } else { "" }
}

/// A browser shares cookies between the ports of a host, where there may be several consoles.
fn session_name(headers: &HeaderMap) -> String {
    format!(
        "citewell_{}",
        web::own_address(headers)
            .and_then(|address| address.port())
            .unwrap_or(80)
    )
}

pub fn session_secret(headers: &HeaderMap) -> &str {
    cookie(headers, &session_name(headers))
}

fn cookie<'a>(headers: &'a HeaderMap, wanted: &str) -> &'a str {
    let cookies = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(';'));
    cookies
        .filter_map(|cookie| cookie.trim().split_once('='))
        .find(|(name, _)| *name == wanted)
        .map_or("", |(_, value)| value)
}
