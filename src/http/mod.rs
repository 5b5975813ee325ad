//! What all outgoing HTTP has in common: time limits, no redirects, and how to wait before trying again.

mod throttle;

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::{ClientBuilder, Response, header::RETRY_AFTER};
use url::{Host, Url};

pub use self::throttle::Throttle;

pub const TIMEOUT: Duration = Duration::from_secs(10);

/// Redirects are off, since they could take a token to another host.
pub fn client() -> ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("NONISV|Citewell|Citewell/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(5))
        .timeout(TIMEOUT)
}

/// What is meant for this machine never goes to a proxy, whatever the environment says.
pub fn client_for(address: &str) -> ClientBuilder {
    if address.parse().is_ok_and(|url| is_loopback(&url)) {
        client().no_proxy()
    } else {
        client()
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name == "127.0.0.1",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Growing pauses with jitter, from about half a second, for `retries` further tries.
pub fn backoff(retries: usize) -> ExponentialBuilder {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(400))
        .with_max_delay(Duration::from_secs(20));
    pauses.with_jitter().with_max_times(retries)
}

/// The same pauses without end, for a loop that does more than repeat a call.
pub fn pauses() -> impl Iterator<Item = Duration> + Send {
    backoff(usize::MAX).build()
}

pub fn retry_after(response: &Response) -> Option<Duration> {
    response
        .headers()
        .get(RETRY_AFTER)?
        .to_str()
        .ok()?
        .trim()
        .parse()
        .ok()
        .map(Duration::from_secs)
}

/// `rate` a second on average, of which `burst` may come at once.
pub fn quota(rate: f64, burst: u32) -> governor::Quota {
    let one = std::num::NonZeroU32::MIN;
    let steady = governor::Quota::with_period(Duration::from_secs_f64(1.0 / rate.max(0.001)));
    steady
        .unwrap_or(governor::Quota::per_second(one))
        .allow_burst(burst.try_into().unwrap_or(one))
}

/// A network error with its causes and without its address, which may hold a secret or a file name.
pub fn describe(error: reqwest::Error) -> String {
    format!("{:#}", anyhow::Error::new(error.without_url()))
}

/// Makes any text one segment of a path.
pub fn segment(text: &str) -> percent_encoding::PercentEncode<'_> {
    const RESERVED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'~');
    percent_encoding::utf8_percent_encode(text, RESERVED)
}

/// The body, or nothing if it is longer than `limit`.
pub async fn body_within(mut response: Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}
