//! Gives back what someone typed into a form, when their session ended before they sent it.

use axum::{
    Form,
    extract::{FromRequest, Request},
    http::{Method, StatusCode},
    response::Response,
};
use maud::html;

use super::{Console, page::notice, sign_in};

/// The fields that people write in. A form with none of them is quickly filled in again.
const WRITTEN: [&str; 2] = ["question", "answer"];

/// The same form again, to be sent after signing in. Nothing of it is kept on the server.
pub(super) async fn offer_again(console: &Console, request: Request) -> Option<Response> {
    let path = request.uri().path().to_owned();
    let is_posted = request.method() == Method::POST;
    let Form(fields) = Form::<Vec<(String, String)>>::from_request(request, &()).await.ok()?;
    let is_written = |(name, value): &(String, String)| WRITTEN.contains(&name.as_str()) && !value.trim().is_empty();
    if !is_posted || !fields.iter().any(is_written) {
        return None;
    }
    let content = html! {
        p.lede { "Your session has ended, and nothing was saved. Keep this tab open, sign in in another, and then send it again." }
        (sign_in::ways_in(console, true))
        form.stack method="post" action=(path) {
            @for field @ (name, value) in &fields {
                @if is_written(field) {
                    label { span { "Your " (name) } textarea name=(name) rows="4" { (value) } }
                } @else {
                    input type="hidden" name=(name) value=(value);
                }
            }
            button { "Send it again" }
        }
    };
    Some(notice(StatusCode::UNAUTHORIZED, "Sign in", content))
}
