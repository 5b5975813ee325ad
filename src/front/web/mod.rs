//! What the console and the demo have in common as web pages: whom they answer, and what a browser may do with them.

use std::path::Path;

use axum::{
    extract::Request,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use include_dir::{Dir, include_dir};
use url::{Host, Url};

use crate::http::is_loopback;

/// The styles and the icon of both.
pub static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/front/web/assets");

const PROXY_HEADERS: [&str; 6] = [
    "forwarded",
    "via",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-proto",
    "x-real-ip",
];

#[derive(Clone)]
pub enum Site {
    /// Has a sign-in, so it may be reached through a tunnel and linked to from anywhere. With its address behind a proxy, if any.
    Console(Option<Url>),
    /// Has none, so it answers this machine's own browser and nothing else.
    Demo,
}

impl Site {
    fn policy(&self) -> &'static str {
        match self {
            Self::Console(_) => {
                "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
            }
            Self::Demo => "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
        }
    }

    fn objection(&self, request: &Request) -> Option<&'static str> {
        let text = |name: &str| {
            request
                .headers()
                .get(name)
                .map(|value| value.to_str().unwrap_or_default())
        };
        let Some(own) = own_address(request.headers()) else {
            return Some("The request names no host.");
        };
        let configured = match self {
            Self::Console(Some(url)) => Some(url).filter(|url| is_for(url, request.headers())),
            _ => None,
        };
        let origin = text("origin").map(|origin| origin == configured.unwrap_or(&own).origin().ascii_serialization());
        match self {
            // Another site can point a name of its own at this machine, but not an IP address.
            Self::Console(_)
                if configured.is_none() && matches!(own.host(), Some(Host::Domain(name)) if name != "localhost") =>
            {
                Some("Open the console at the `url` under [console], by its IP address, or as localhost.")
            }
            Self::Console(_) if !request.method().is_safe() && origin != Some(true) => {
                Some("The form isn't the console's own.")
            }
            Self::Demo if !is_loopback(&own) || PROXY_HEADERS.iter().any(|name| text(name).is_some()) => {
                Some("The demo has no sign-in, so it answers only on this machine, with no proxy or tunnel.")
            }
            Self::Demo
                if origin == Some(false) || matches!(text("sec-fetch-site"), Some("cross-site" | "same-site")) =>
            {
                Some("The demo takes no requests from another site. Type its address into the address bar.")
            }
            _ => None,
        }
    }
}

/// The address that the browser asked for.
pub fn own_address(headers: &HeaderMap) -> Option<Url> {
    format!("http://{}", headers.get(header::HOST)?.to_str().ok()?)
        .parse()
        .ok()
}

/// Whether the browser asked for this address's host and port.
pub fn is_for(url: &Url, headers: &HeaderMap) -> bool {
    let host = headers
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .unwrap_or_default();
    Url::parse(&format!("{}://{host}", url.scheme())).is_ok_and(|asked| asked.origin() == url.origin())
}

pub async fn guard(site: Site, request: Request, next: Next) -> Response {
    let mut response = match site.objection(&request) {
        Some(objection) => (StatusCode::FORBIDDEN, objection).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, site.policy()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // With `no-referrer`, a browser sends its own forms with a null origin.
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// A file from `own`, or one of the shared [`ASSETS`].
pub fn asset(own: &'static Dir, name: &str) -> Response {
    let Some(file) = own.get_file(name).or_else(|| ASSETS.get_file(name)) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match Path::new(name).extension().and_then(|extension| extension.to_str()) {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, kind)], file.contents()).into_response()
}
