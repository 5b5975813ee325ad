//! Being a browser in the console.

use reqwest::{Method, RequestBuilder, Response};

use super::Stage;

/// Someone who has signed in, or with no cookie has not.
pub struct Browser<'a> {
    pub stage: &'a Stage,
    pub cookie: String,
    /// As the address bar has it.
    pub origin: String,
}

/// The value of the first field with this name.
pub fn value_of(page: &str, name: &str) -> String {
    let (_, rest) = page.split_once(&format!("name=\"{name}\" value=\"")).unwrap();
    rest.split('"').next().unwrap().to_owned()
}

impl Stage {
    pub fn browser(&self) -> Browser<'_> {
        Browser {
            stage: self,
            cookie: String::new(),
            origin: self.server().admin_url.clone(),
        }
    }

    pub async fn console_pass(&self) -> String {
        self.run(&["console"])
            .await
            .ok()
            .trim()
            .rsplit('=')
            .next()
            .unwrap()
            .to_owned()
    }

    pub async fn operator(&self) -> Browser<'_> {
        let mut browser = self.browser();
        let response = browser
            .submit("/sign-in", &[("pass", &self.console_pass().await)])
            .await;
        assert!(
            response.headers()["set-cookie"]
                .to_str()
                .unwrap()
                .contains("HttpOnly; SameSite=Strict")
        );
        browser.keep_cookies(&response);
        browser
    }
}

impl Browser<'_> {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self
            .stage
            .http
            .request(method, format!("{}{path}", self.stage.server().admin_url));
        request
            .header("cookie", &self.cookie)
            .header("host", self.origin.split_once("//").unwrap().1)
    }

    pub async fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().await.unwrap()
    }

    pub async fn read(&self, path: &str) -> String {
        self.get(path).await.text().await.unwrap()
    }

    /// The page, once it has this text.
    pub async fn read_until(&self, path: &str, text: &str) -> String {
        self.stage
            .until(text, async || self.read(path).await.contains(text))
            .await;
        self.read(path).await
    }

    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        self.request(Method::POST, path)
            .header("origin", &self.origin)
            .form(fields)
            .send()
            .await
            .unwrap()
    }

    /// The page or the file that a form leads to.
    pub async fn result_of(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let response = self.submit(path, fields).await;
        match response.headers().get("location") {
            Some(next) => self.read(next.to_str().unwrap()).await,
            None => response.text().await.unwrap(),
        }
    }

    pub fn keep_cookies(&mut self, response: &Response) {
        let set = response.headers().get_all("set-cookie").iter();
        self.cookie = set
            .map(|cookie| cookie.to_str().unwrap().split(';').next().unwrap())
            .collect::<Vec<_>>()
            .join("; ");
    }
}
