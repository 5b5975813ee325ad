//! Lets a request through to a page only with a session that has its role.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::StatusCode,
    middleware::Next,
    response::{IntoResponse, Redirect},
};
use maud::html;

use super::{
    Console,
    page::{Page, notice},
    session::Session,
    sign_in, unsent,
};
use crate::config::Role;

pub(super) async fn require(
    State((console, role)): State<(Arc<Console>, Role)>,
    mut request: Request,
    next: Next,
) -> Page {
    let secret = sign_in::session_secret(request.headers()).to_owned();
    let Some(signed_in) = console.store.console_tokens.session(&secret).await? else {
        let form = unsent::offer_again(&console, request).await;
        return Ok(form.unwrap_or_else(|| sign_in::signed_out(&console, "You are signed out.")));
    };
    let Ok(session) = Session::of(console, signed_in).await else {
        let why = html! { p.lede { "The directory can't say just now which role you have. Try again shortly." } };
        return Ok(notice(
            StatusCode::SERVICE_UNAVAILABLE,
            "Microsoft Graph is unavailable",
            why,
        ));
    };
    if session.has(role) {
        request.extensions_mut().insert(session);
        return Ok(next.run(request).await);
    }
    let first_section = session.sections().next();
    Ok(match first_section {
        Some((_, address)) if request.uri().path() == "/" => Redirect::to(address).into_response(),
        _ => notice(
            StatusCode::FORBIDDEN,
            "That isn't open to you",
            html! {
                p.lede { "You aren't in a group whose role allows it. Whoever runs Citewell can add you to one." }
                @if let Some((name, address)) = first_section { a href=(address) { "Go to " (name) } }
                form method="post" action="/sign-out" { button { "Sign out" } }
            },
        ),
    })
}
