//! Headless Chromium, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<String>,
    /// Uncaught exceptions, and what the browser refused or failed to load.
    pub errors: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]).arg(xtask::chromium().unwrap());
        // As root, Chromium does not start with its sandbox.
        shell.args(FLAGS.split_whitespace()).args(is_root.then_some("--no-sandbox"));
        shell.arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: None, errors: Vec::new(), _profile: profile };

        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let session = browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session = session["sessionId"].as_str().map(str::to_owned);
        ["Page.enable", "Runtime.enable", "Log.enable"].iter().for_each(|method| _ = browser.call(method, json!({})));
        browser.call(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": 1360, "height": 900, "deviceScaleFactor": 1, "mobile": false}),
        );
        browser.send("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        browser.wait_for(|message| message["method"] == "Page.loadEventFired");
        browser
    }

    fn send(&mut self, method: &str, parameters: Value) {
        let mut message = json!({"id": 1, "method": method, "params": parameters});
        self.session.iter().for_each(|session| message["sessionId"] = session.as_str().into());
        write!(self.process.stdin.as_ref().unwrap(), "{message}\0").unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["method"] == "Runtime.exceptionThrown" || message["params"]["entry"]["level"] == "error" {
                self.errors.push(message.to_string());
            }
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters);
        let answer = self.wait_for(|message| message["id"] == 1);
        assert!(answer["error"].is_null() && answer["result"]["exceptionDetails"].is_null(), "{answer}");
        answer["result"].clone()
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let parameters = json!({"expression": script, "awaitPromise": true, "returnByValue": true});
        self.call("Runtime.evaluate", parameters)["result"]["value"].clone()
    }

    /// The text of each element that matches, once there is one.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!(
            "(async () => {{ for (let tries = 0; tries < 500; tries++) {{
                const found = [...document.querySelectorAll({})].map(element => element.textContent);
                if (found.length) return found;
                await new Promise(resolve => setTimeout(resolve, 20));
            }} return []; }})()",
            json!(selector)
        );
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    pub fn click(&mut self, selector: &str) {
        let script = format!(
            "{{ const element = document.querySelector({}); element.scrollIntoView({{block: 'nearest'}});
                const box = element.getClientRects()[0]; [box.x + box.width / 2, box.y + box.height / 2] }}",
            json!(selector)
        );
        let centre = self.evaluate(&script);
        for event in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": event, "x": centre[0], "y": centre[1], "button": "left", "clickCount": 1}),
            );
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    /// Into cargo's folder for test output.
    pub fn screenshot(&mut self, name: &str) {
        self.evaluate("scrollTo(0, 0)");
        let image = BASE64_STANDARD.decode(self.call("Page.captureScreenshot", json!({}))["data"].as_str().unwrap());
        std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), image.unwrap()).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // `wait` closes the pipe, at which Chromium exits.
        _ = self.process.wait();
    }
}
