//! Signing in: whoever can run `citewell console` gets a link that works once, and that becomes a cookie.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use axum::{
    Form,
    extract::{Query, Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect},
};
use maud::html;
use serde::Deserialize;

use super::{
    Shared,
    page::{Page, notice},
};
use crate::{
    operator,
    store::{ConsoleToken, Front, Store},
    web,
};

#[derive(Deserialize)]
pub struct Link {
    #[serde(default)]
    pass: String,
}

pub async fn sign_in_link(store: &Store, mut address: SocketAddr) -> Result<String> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(format!(
        "http://{address}/sign-in?pass={}",
        store.issue_token(ConsoleToken::Link).await?
    ))
}

/// Only the button spends the link, so that a preview in a chat or a terminal doesn't.
pub async fn offer(Query(link): Query<Link>) -> impl IntoResponse {
    let form = html! {
        p.lede { "The console shows confidential text. What you rehearse, export or recall goes into the audit." }
        form method="post" action="/sign-in" {
            input type="hidden" name="pass" value=(link.pass);
            button.primary autofocus { "Sign in" }
        }
    };
    notice(StatusCode::OK, "Citewell console", form)
}

pub async fn sign_in(State(answerer): Shared, headers: HeaderMap, Form(link): Form<Link>) -> Page {
    let store = &answerer.library.store;
    if !store.spend_token(ConsoleToken::Link, &link.pass).await? {
        return Ok(signed_out("That link has expired or was used already."));
    }
    operator::record(store, Front::Console, "signed in".into(), None, vec![]).await?;
    let session = store.issue_token(ConsoleToken::Session).await?;
    let seconds = ConsoleToken::Session.lifetime().as_secs();
    let cookie = format!(
        "{}={session}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict",
        cookie_name(&headers)
    );
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response())
}

pub async fn sign_out(State(answerer): Shared, headers: HeaderMap) -> Page {
    answerer
        .library
        .store
        .spend_token(ConsoleToken::Session, session(&headers))
        .await?;
    Ok(Redirect::to("/").into_response())
}

pub async fn require(State(answerer): Shared, request: Request, next: Next) -> Page {
    let session = session(request.headers()).to_owned();
    Ok(
        if answerer
            .library
            .store
            .is_valid_token(ConsoleToken::Session, &session)
            .await?
        {
            next.run(request).await
        } else {
            signed_out("You are signed out.")
        },
    )
}

fn signed_out(why: &str) -> axum::response::Response {
    let how = html! { p.lede { (why) " Run " code { "citewell console" } " on the server, and open the link that it prints." } };
    notice(StatusCode::UNAUTHORIZED, "Sign in", how)
}

/// A browser shares cookies between the ports of a host, where there may be several consoles.
fn cookie_name(headers: &HeaderMap) -> String {
    format!(
        "citewell_{}",
        web::own_address(headers)
            .and_then(|address| address.port())
            .unwrap_or(80)
    )
}

fn session(headers: &HeaderMap) -> &str {
    let wanted = cookie_name(headers);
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
