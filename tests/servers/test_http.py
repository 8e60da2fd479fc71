from base64 import b64encode

import pytest

from tests.servers.harness import AS_MAIL, mail, note, offer

ALICE = "alice-token-for-the-tests"
SPAM_COUNT = 'despam_verdicts_total{label="spam"}'
PRIVATE = [
    ("POST", "/v1/learn?label=spam"),
    ("POST", "/v1/forget"),
    ("POST", "/v1/check?user=alice"),
    ("POST", "/v1/explain?user=alice"),
    ("GET", "/v1/examples"),
    ("DELETE", "/v1/examples/" + "0" * 32),
    ("GET", "/v1/status"),
    ("GET", "/v1/words"),
]


def encoded(content):
    return {"mail_base64": b64encode(content).decode()}


def test_a_text_gets_one_verdict_however_it_is_sent(server):
    client, text = server.http(), "Gagnez 900 € maintenant"
    client.post("/v1/learn?user=forms", json={"text": text, "label": "spam"})
    path = "/v1/check?user=forms"
    verdict = client.post(path, json={"text": text}).json()
    assert verdict["label"] == "spam"
    for charset in ["utf-8", "windows-1252"]:
        headers = {"Content-Type": f"Text/Plain; charset={charset}"}
        assert client.post(path, content=text.encode(charset), headers=headers).json() == verdict


def test_a_batch_keeps_its_order(server):
    messages = [encoded(offer()), encoded(note()), encoded(offer())]
    verdicts = server.http(None).post("/v1/check", json={"messages": messages}).json()["verdicts"]
    assert [verdict["label"] for verdict in verdicts] == ["spam", "ham", "spam"]


def test_half_an_emoji_is_taken(server):
    for path in ["/v1/check", "/v1/explain", "/v1/learn?label=ham&user=emoji"]:
        headers = {"Content-Type": "application/json"}
        answer = server.http().post(path, content=rb'{"text": "cut \ud83d"}', headers=headers)
        assert answer.status_code == 200


def test_teach_list_explain_and_forget(server):
    client = server.http()
    client.params = {"user": "frank"}
    spam, ham = [f"win cash, code {word}" for word in "abc"], [f"lunch at {n}?" for n in "123"]
    messages = [*({"text": text} for text in spam), *({"text": t, "label": "ham"} for t in ham)]
    learned = client.post("/v1/learn", params={"label": "spam"}, json={"messages": messages})
    assert learned.json() == {"spam": 3, "ham": 3, "relabelled": 0, "known": 0, "dropped": 0}

    found = client.post("/v1/explain", json={"text": "cash for lunch"}).json()
    assert "cash" in [clue["text"] for clue in found["spam_clues"]]
    assert "lunch" in [clue["text"] for clue in found["ham_clues"]]
    words = client.get("/v1/words").json()
    assert {"word": "cash", "spam": 3, "ham": 0} in words["spam"][:3]
    assert {"word": "lunch", "spam": 0, "ham": 3} in words["ham"][:2]

    listed = {
        each["message"]["text"]: each for each in client.get("/v1/examples").json()["examples"]
    }
    assert sorted(listed) == sorted(spam + ham)
    assert client.delete(f"/v1/examples/{listed[ham[0]]['id']}").json() == {"forgotten": 1}
    assert client.post("/v1/forget", json={"messages": messages[:2]}).json() == {"forgotten": 2}
    status = client.get("/v1/status").json()
    assert (status["user"], status["spam"], status["ham"]) == ("frank", 1, 2)


def test_a_batch_with_a_fault_teaches_nothing(server):
    messages = [{"text": "a", "label": "ham"}, {"text": "b"}]
    assert server.http().post("/v1/learn?user=gus", json={"messages": messages}).status_code == 422
    assert server.http().get("/v1/status?user=gus").json()["ham"] == 0


@pytest.mark.parametrize(
    ("media_type", "content", "status", "cause"),
    [
        ("application/x-www-form-urlencoded", b"text=a", 415, "Content-Type"),
        ("application/json", b"{", 400, "not JSON"),
        ("application/json", b"[" * 100_000, 400, "not JSON"),
        ("application/json", b'["a"]', 422, "an object"),
        ("application/json", b"{}", 422, '"text"'),
        ("application/json", b'{"txt": "a"}', 422, "txt"),
        ("application/json", b'{"text": 1}', 422, "text"),
        ("application/json", b'{"mail_base64": "From: a"}', 422, "base64"),
        ("application/json", b'{"messages": [%b{}]}' % (b"{}," * 10_000), 422, "10000"),
        ("text/plain", b"\xa3 5", 400, "charset"),
        ("text/plain; charset=none", b"a", 400, "charset"),
    ],
    ids=range(11),
)
def test_a_faulty_body_is_named(server, media_type, content, status, cause):
    for path in ["/v1/check", "/v1/explain"]:
        answer = server.http().post(path, content=content, headers={"Content-Type": media_type})
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


@pytest.mark.parametrize("token", [None, "not-one-of-the-tokens"])
def test_teaching_and_stored_text_need_a_token(server, token):
    for method, path in PRIVATE:
        assert server.http(token).request(method, path, json={"text": "a"}).status_code == 401


def test_every_other_route_is_known_to_be_public(server):
    schema = server.http(None).get("/openapi.json").json()
    private = {path.split("?")[0].replace("0" * 32, "{example_id}") for _, path in PRIVATE}
    assert schema["paths"].keys() - private == {"/health", "/metrics"}
    assert "message/rfc822" in schema["paths"]["/v1/check"]["post"]["requestBody"]["content"]
    assert [server.http().get(path).status_code for path in ["/docs", "/redoc"]] == [404, 404]


def test_a_users_token_reaches_only_that_user(server):
    alice, content = server.http(ALICE), mail("Alice's own", "Nobody else may read this.")
    alice.post("/v1/learn?label=ham", content=content, headers=AS_MAIL)
    for client, path in [(alice, "/v1/examples"), (server.http(), "/v1/examples?user=ALICE")]:
        [example] = client.get(path).json()["examples"]
        assert example["message"]["subject"] == "Alice's own"
    assert "Alice's own" not in server.http().get("/v1/examples").text
    assert alice.get("/v1/examples?user=frank").status_code == 403
    assert alice.get("/v1/examples?user=").status_code == 422


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 401),
        ({"Host": "localhost:80", "Origin": "http://localhost:80"}, 200),
        ({"Host": "[::1]:80"}, 200),
    ],
)
def test_other_sites_are_kept_out(server, headers, status):
    client = server.http(None)
    for path in ["/v1/check", "/v1/explain"]:
        assert client.post(path, json={"text": "a"}, headers=headers).status_code == status
    assert client.get("/metrics", headers=headers).status_code == status


def test_metrics_add_up_every_workers_verdicts(server):
    def spam_count():
        lines = server.http(None).get("/metrics").text.splitlines()
        return float(dict(line.rsplit(" ", 1) for line in lines)[SPAM_COUNT])

    before = spam_count()
    for _ in range(20):
        server.http().post("/v1/check", content=offer(), headers=AS_MAIL)
    assert spam_count() == before + 20
    assert server.http(None).get("/health").json() == {"status": "ok"}
