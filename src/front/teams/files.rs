//! Downloads a file that someone has sent. Its address carries its own authorisation, so no token goes with it.

use std::time::Duration;

use anyhow::anyhow;
use citewell_core::document::Format;
use citewell_extract::limits;
use reqwest::{
    Response, StatusCode,
    header::{CONTENT_TYPE, LOCATION},
};
use secrecy::ExposeSecret;
use url::Url;

use super::Teams;
use crate::{chat::DownloadError, http, store::NewFile};

const DOWNLOAD_TIME: Duration = Duration::from_secs(40);
const MOST_REDIRECTS: usize = 3;

fn failed(error: reqwest::Error) -> DownloadError {
    DownloadError::Failed(anyhow!("the download failed: {}", http::describe(error)))
}

impl Teams {
    pub(super) async fn download_file(&self, file: &NewFile) -> Result<Vec<u8>, DownloadError> {
        let response = self.follow(file.address.expose_secret()).await?;
        let is_a_page = response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
        match response.status() {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => Err(DownloadError::Expired),
            status if !status.is_success() => Err(DownloadError::Failed(anyhow!("the download failed with {status}"))),
            // Teams on iOS has sent a link to a page in the file's place.
            _ if is_a_page && Format::of_name(&file.name) != Format::Html => Err(DownloadError::Expired),
            _ if response
                .content_length()
                .is_some_and(|length| length > limits::FILE_BYTES) =>
            {
                Err(DownloadError::TooLarge)
            }
            _ => {
                let limit = limits::FILE_BYTES.try_into().unwrap_or(usize::MAX);
                http::body_within(response, limit)
                    .await
                    .map_err(failed)?
                    .ok_or(DownloadError::TooLarge)
            }
        }
    }

    /// Each address on the way must be on one of the tenant's own hosts.
    async fn follow(&self, address: &str) -> Result<Response, DownloadError> {
        let origins = self.library.config().file_origins();
        let client = &self.library.tenant().map_err(DownloadError::Failed)?.http;
        let mut url = Url::parse(address).ok();
        for redirects in 0..=MOST_REDIRECTS {
            let Some(own) = url.filter(|url| origins.contains(&url.origin())) else {
                // An address that has expired leads to the page for signing in.
                return Err(if redirects == 0 {
                    DownloadError::Elsewhere
                } else {
                    DownloadError::Expired
                });
            };
            let response = client
                .get(own.clone())
                .timeout(DOWNLOAD_TIME)
                .send()
                .await
                .map_err(failed)?;
            let Some(location) = response
                .headers()
                .get(LOCATION)
                .filter(|_| response.status().is_redirection())
            else {
                return Ok(response);
            };
            url = location.to_str().ok().and_then(|location| own.join(location).ok());
        }
        Err(DownloadError::Failed(anyhow!("the download is redirected too often")))
    }
}
