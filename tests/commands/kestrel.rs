//! A web server on ThruJIT, under load and forced collections.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use xtask::{Source, project_path};

use crate::harness::{SDK, force_collections};
use crate::{assert_mostly_compiled, run_everything_on_thrujit};

const CONNECTIONS: u32 = 16;
const REQUESTS: u32 = 200_000;
const TIME_LIMIT: Duration = Duration::from_secs(1200);
const RUNTIME_CONFIG: &str =
    r#"{"runtimeOptions": {"framework": {"name": "Microsoft.AspNetCore.App", "version": "10.0.0"}}}"#;

/// Ends with the test, however that ends.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "takes minutes: .ci/full runs it"]
fn kestrel_answers_every_request_under_compacting_collections() {
    let references = SDK.references("Microsoft.AspNetCore.App").unwrap();
    let flags: Vec<&str> = references.iter().map(String::as_str).collect();
    let source = Source::read(&project_path("tests/fixtures/Server.cs")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (app, log) = (folder.path().join("Server.dll"), folder.path().join("log"));
    fs::copy(SDK.compile_with("Server", &[source], &flags).unwrap(), &app).unwrap();
    fs::write(app.with_extension("runtimeconfig.json"), RUNTIME_CONFIG).unwrap();

    let mut thru = run_everything_on_thrujit(&log);
    force_collections(&mut thru).env("COLLECTOR_PAUSE_MS", "5").arg(app).current_dir(&folder);
    let mut server = Server(thru.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let port: u16 = lines.next().expect("the server starts").parse().unwrap();
    thread::scope(|scope| {
        for connection in 0..CONNECTIONS {
            scope.spawn(move || load(port, (connection..REQUESTS).step_by(CONNECTIONS as usize)));
        }
    });
    drop(server.0.stdin.take());

    let summary: Vec<String> = lines.collect();
    println!("{summary:?}");
    assert!(server.0.wait().unwrap().success());
    let [answered, collections] = &summary[..] else { panic!("the server logged a problem") };
    assert_eq!(answered, &format!("{REQUESTS} requests"));
    assert!(collections.strip_suffix(" full collections").unwrap().parse::<u32>().unwrap() >= 10);
    assert_mostly_compiled(&log, "Microsoft.AspNetCore.Server.Kestrel.Core");
}

/// Each answer depends on its request's number, so a stale or mixed-up buffer shows.
fn load(port: u16, numbers: impl Iterator<Item = u32>) {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    stream.set_read_timeout(Some(TIME_LIMIT)).unwrap();
    let (mut reader, start) = (BufReader::new(stream.try_clone().unwrap()), Instant::now());
    for (round, number) in numbers.enumerate() {
        let (line, body, expected) = match round % 2 {
            0 => (format!("GET /plaintext/{number}"), String::new(), format!("Hello, {number}!")),
            _ => (
                "POST /json".to_owned(),
                format!(r#"{{"name":"n{number}","values":[{number},7]}}"#),
                format!(r#"{{"name":"N{number}","values":[{}]}}"#, number + 7),
            ),
        };
        let headers = format!("Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{line} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        assert_eq!(read_answer(&mut reader), expected);
        assert!(start.elapsed() < TIME_LIMIT);
    }
}

fn read_answer(reader: &mut BufReader<TcpStream>) -> String {
    let head: Vec<String> = reader.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    assert_eq!(head.first().map(String::as_str), Some("HTTP/1.1 200 OK"), "{head:?}");
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    String::from_utf8(body).unwrap()
}
