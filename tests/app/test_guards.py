"""Who may ask the real server for what."""

import http.client
import json
import re
import shutil
import urllib.parse

import pytest

import hintjax
from hintjax.app.shelf import MOST_BYTES
from hintjax.app.wording import plain
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def home(tmp_path_factory, workdir):
    folder = tmp_path_factory.mktemp("guarded")
    shutil.copytree(workdir, folder / "outside")
    shutil.copytree(workdir, folder / "home/run")
    (folder / "home/link").symlink_to(folder / "outside")
    return folder / "home"


@pytest.fixture(scope="module")
def ask(serve, home):
    address = serve(home).address
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\w{24}/\?token=[\w-]{40,}", address)
    parts = urllib.parse.urlsplit(address)

    def request(path, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection(parts.netloc, timeout=120)
        given = {"Cookie": request.cookie} | {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, parts.path + path[1:], body, {name: value for name, value in given.items() if value})
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
        connection.close()
        return response

    request.cookie, request.origin, request.root = None, f"http://{parts.netloc}", parts.path[:-1]
    request.first = request(f"/?{parts.query}")
    request.cookie = request.first.headers["Set-Cookie"].partition(";")[0]
    return request


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_token_moves_into_a_cookie_that_scripts_cannot_read(ask):
    assert "token" not in ask.first.headers["Location"]
    assert "HttpOnly" in ask.first.headers["Set-Cookie"]
    assert f"Path={ask.root}" in ask.first.headers["Set-Cookie"].split("; ")  # or any port would be sent it
    assert "frame-ancestors 'none'" in ask("/").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {"Cookie": None}),
        ("/?token=wrong", {"Cookie": None}),
        ("/analyses/run/download?kind=page", {"Cookie": "hintjax=é".encode().decode("latin-1")}),
        ("/", {"Host": "rebound.invalid"}),
        ("/analyses/run/", {"Origin": "http://other.invalid"}),
        ("/analyses/run/clauses", {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "script"}),
    ],
)
def test_a_request_without_the_token_or_from_another_site_learns_nothing(ask, path, headers):
    response = ask(path, **headers)
    assert response.status == 403
    assert not any(secret in response.text for secret in ("waiter", "/analyses/", ask.root))


@pytest.mark.parametrize("origin", ["http://other.invalid", "null", "http://127.0.0.1:1"])
def test_another_sites_form_changes_nothing(ask, home, origin):
    assert ask("/example", "POST", Origin=origin).status == 403
    assert sorted(path.name for path in home.iterdir()) == ["link", "run"]


@pytest.mark.parametrize("key", ["link", "..", "..%2Foutside", "%2e%2e", "run%00"])
def test_only_its_own_workdirs_are_served(ask, key):
    assert ask(f"/analyses/{key}/").status == 404


def test_no_get_changes_anything(ask, home):
    before = files(home)
    for path in ("", "check", "clauses", "status", "download?kind=table&quotes=all"):
        assert ask(f"/analyses/run/{path}").status == 200
    for path in ("/example", "/analyses", *(f"/analyses/run/{one}" for one in ("edit", "answers", "rows", "cancel"))):
        assert ask(path).status == 405
    assert files(home) == before


def test_an_upload_that_is_too_large_is_refused_before_it_is_sent(ask):
    assert ask("/analyses", "POST", Content_Length=str(MOST_BYTES + 1), Origin=ask.origin).status == 413


@pytest.mark.parametrize("name", ["format-1/run", "format-2/linear", "format-2/pretrained-edited"])
def test_the_workdirs_of_earlier_releases_open_and_those_with_topics_take_a_new_name(ask, home, name):
    run = shutil.copytree(ROOT / "tests/released" / name, home / "old")
    page = ask("/analyses/old/")
    assert page.status == 200
    edit = json.dumps({"rename": [[0, "First"]], "version": re.search('data-version="(\\w+)"', page.text)[1]})
    response = ask("/analyses/old/edit", "POST", edit, Content_Type="application/json")
    if "linear" in name:
        assert "has no topics" in response.text
    else:
        assert hintjax.load(run).describe_topics()[0]["name"] == "First"
        assert response.status == 200
    shutil.rmtree(run)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "a.csv: no row has both a text and a label. Check --text_column and --label_column.",
            "a.csv: no row has both a text and a label. Choose the open questions yourself.",
        ),
        (
            "--order=a,b must name every class once. The classes are x, y.",
            "The order of the scale must name every class once. The classes are x, y.",
        ),
        ("A cell has 5.5 words. If that is right, raise --config.data.max_words.", "A cell has 5.5 words."),
        ("Row 3 has 'use --dates=dmy. Or not'. It is kept.", "Row 3 has 'use --dates=dmy. Or not'. It is kept."),
    ],
)
def test_a_message_keeps_its_cause_and_the_users_words_and_loses_its_flags(message, shown):
    assert plain(message) == shown
